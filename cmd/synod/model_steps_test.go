package main

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// toolStep is one use of a tool. Each CLI has its own name for that tool.
type toolStep struct {
	number   int
	name     string
	tool     stepTool
	argument string
}

type stepTool string

const (
	stepRead  stepTool = "read"
	stepRun   stepTool = "run"
	stepWrite stepTool = "write"
	// stepAwait is no tool: the model ends its turn until a request holds the argument.
	stepAwait stepTool = "await"
)

// kindOwn is a conversation of the user's own, whose answers are prose.
const kindOwn run.Kind = "own"

var (
	// listedFolder is a placeholder such as <<Go standard library>>, for the folder that the prompt names after those words.
	listedFolder = regexp.MustCompile(`<<([^>]+)>>`)
	// returnedText is a placeholder such as {{NAME REGEXP}}, for a piece of what the step NAME returned.
	returnedText = regexp.MustCompile(`\{\{(\S+) (.+?)\}\}`)
)

// follow takes the steps in the world's file model/KIND.steps, of which each line is NAME TOOL ARGUMENT.
// It writes what each step returned to returned/VENDOR/NAME, and then gives the answer in model/KIND.answer.
// A file whose name starts with the vendor's, such as model/codex.initial.answer, comes first.
func (m *model) follow(a asked) (t turn, scripted bool) {
	answer := m.script(a, "answer")
	if answer == "" {
		return t, false
	}
	returned := map[string]string{}
	for line := range strings.Lines(m.script(a, "steps")) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		if stepTool(fields[1]) == stepAwait {
			if !strings.Contains(a.body, fields[2]) {
				return turn{prose: true}, true
			}
			continue
		}
		number := len(returned)
		if number == len(a.results) {
			return turn{step: &toolStep{number, fields[0], stepTool(fields[1]), a.withFolders(fields[2])}}, true
		}
		returned[fields[0]] = plainText(a.results[number])
		check(store.Write(m.path("returned", a.vendor, fields[0]), []byte(returned[fields[0]])))
	}
	answer = returnedText.ReplaceAllStringFunc(a.withFolders(answer), func(placeholder string) string {
		match := returnedText.FindStringSubmatch(placeholder)
		piece := regexp.MustCompile(match[2]).FindString(returned[match[1]])
		encoded := must(json.Marshal(piece))
		return string(encoded[1 : len(encoded)-1])
	})
	if claim := claimID.FindStringSubmatch(a.body); claim != nil {
		answer = strings.ReplaceAll(answer, "CLAIM", claim[1])
	}
	return turn{answer: answer, prose: a.kind() == kindOwn}, true
}

func (m *model) script(a asked, part string) string {
	name := string(a.kind()) + "." + part
	content, err := os.ReadFile(m.path("model", a.vendor+"."+name))
	if err != nil {
		content, _ = os.ReadFile(m.path("model", name)) // there need be none
	}
	return string(content)
}

// kind tells the calls that can be scripted apart by the form of their answers.
func (a asked) kind() run.Kind {
	switch properties := a.schema.Get("properties"); {
	case !a.schema.Exists():
		return kindOwn
	case properties.Get("outOfPlan").Exists():
		return run.KindExecute
	case properties.Get("tests").Exists() && strings.Contains(a.body, "Prove it"):
		return run.KindProve
	case properties.Get("criteria").Exists():
		return run.KindVerify
	case properties.Get("votes").Exists() && strings.Contains(a.body, "an argument against"):
		return "dispute"
	case properties.Get("votes").Exists():
		return run.KindReverify
	case properties.Get("findings").Exists():
		return run.KindInitial
	default:
		return ""
	}
}

// withFolders uses only what the prompt says, as a model must.
func (a asked) withFolders(text string) string {
	return listedFolder.ReplaceAllStringFunc(text, func(placeholder string) string {
		words := regexp.QuoteMeta(listedFolder.FindStringSubmatch(placeholder)[1])
		match := regexp.MustCompile(words + "[^`]{0,9}`([^`]+)`").FindStringSubmatch(a.body)
		if match == nil {
			return "/not-in-the-prompt"
		}
		return match[1]
	})
}

// plainText takes the strings out of a tool's result, in which some CLIs nest JSON.
func plainText(result gjson.Result) string {
	if result.Type == gjson.String && strings.HasPrefix(result.Str, "{") && gjson.Valid(result.Str) {
		result = gjson.Parse(result.Str)
	}
	if result.Type != gjson.JSON {
		return result.String() + "\n"
	}
	var text strings.Builder
	for _, part := range result.Get("@values").Array() {
		text.WriteString(plainText(part))
	}
	return text.String()
}
