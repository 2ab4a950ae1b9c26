// Package prompt loads task types and templates, and writes the prompt of a call.
// docs/templates.md describes the templates, their functions and their data, whose names users rely on.
package prompt

import (
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// These templates are not named after a kind of call.
const (
	resumeTemplate     = "sequel"
	turnTemplate       = "turn"
	nextTurnTemplate   = "next-turn"
	judgeProofTemplate = "judge-proof"
	driftTemplate      = "drift"
	// stageMessagesTemplate ends the prompt, so that no template of the user's can lose a message.
	stageMessagesTemplate = "stage-messages"
)

// Templates maps a template's name to its text. Each kind of call has one of its own name.
type Templates map[string]string

// Render writes the prompt for a kind of call.
func (t Templates) Render(kind run.Kind, data Data) (_ string, err error) {
	if kind == run.KindAsk {
		t, err = t.withBuiltins(string(run.KindAsk), questionTemplate)
	} else if hasStageMessages(data) {
		t, err = t.withBuiltins(stageMessagesTemplate)
	}
	if err != nil {
		return "", err
	}
	set, err := t.parse()
	if err != nil {
		return "", err
	}
	return render(set, kind, data)
}

func render(set *template.Template, kind run.Kind, given Data) (string, error) {
	data := viewOf(given)
	first, followUp := string(kind), resumeTemplate
	if kind == run.KindExecute && data.Objective != "" {
		first = turnTemplate
	}
	if kind == run.KindReverify && data.Proof != nil {
		first = judgeProofTemplate
	}
	if kind == run.KindVerify && data.Drift != nil {
		first = driftTemplate
	}
	if data.Sequel == agent.AfterTurn {
		followUp = nextTurnTemplate
	}
	if putsQuestion(kind, data.Sequel) {
		followUp = questionTemplate
	}
	var names []string
	if !data.Resumed {
		names = append(names, first)
	}
	aboutTheLastAnswer := []agent.ResumeReason{agent.AfterInvalidAnswer, agent.AfterBlindAnswer, agent.AfterMissingQuotes}
	if data.Resumed || slices.Contains(aboutTheLastAnswer, data.Sequel) {
		names = append(names, followUp)
	}
	if hasStageMessages(given) {
		names = append(names, stageMessagesTemplate)
	}
	var prompt strings.Builder
	for _, name := range names {
		if err := set.ExecuteTemplate(&prompt, name, data); err != nil {
			return "", err
		}
		prompt.WriteString("\n\n")
	}
	rendered := strings.TrimSpace(prompt.String()) + "\n"
	if strings.HasPrefix(rendered, "/") {
		rendered = "Your task: " + rendered // a CLI would take it for one of its own commands
	}
	return rendered, nil
}

func hasStageMessages(data Data) bool {
	return data.Order != nil && data.Stage != nil && len(data.Messages) > 0
}

func (t Templates) parse() (*template.Template, error) {
	set := template.New("")
	including := false
	set.Funcs(template.FuncMap{
		"fence": tagged("data"),
		"quote": tagged("user"),
		"lines": func(items []string) string { return strings.Join(items, "\n") },
		"json":  indentedJSON,
		"include": func(name string, data view) (string, error) {
			if including {
				return "", fmt.Errorf("%s is included from an included template", name)
			}
			including = true
			defer func() { including = false }()
			var out strings.Builder
			err := set.ExecuteTemplate(&out, name, data)
			return out.String(), err
		},
	})
	for name, content := range t {
		if _, err := set.New(name).Parse(strings.TrimRight(content, "\n")); err != nil {
			return nil, err
		}
	}
	return set, nil
}

// tagged encloses a text in a tag made from its own digest, so that the text cannot hold the tag that would close it.
func tagged(kind string) func(string) string {
	return func(content string) string {
		tag := kind + "-" + run.Digest([]byte(content))[:16]
		return fmt.Sprintf("<%s>\n%s\n</%s>", tag, strings.TrimRight(content, "\n"), tag)
	}
}

func indentedJSON(value any) (string, error) {
	data, err := store.Encode(value)
	return string(data), err
}
