// Package prompt loads task types and templates, and writes the prompt of a call.
package prompt

import (
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
)

// These templates are not named after a kind of call.
const resumeTemplate, turnTemplate, nextTurnTemplate = "sequel", "turn", "next-turn"

// Templates maps a template's name to its text. Each kind of call has one of its own name.
type Templates map[string]string

// Docket is the name under which users' templates read the call's input.
type Docket = agent.CallInput

// Data is what a template can use. docs/task-types.md lists it for those who write their own.
type Data struct {
	Docket
	Title      string
	Directives []string
	Scope      []string
	Guidance   []Text
	Inputs     []Text
	Change     *Change
	Results    []analysis.Result
	Rules      []run.Rule
	Earlier    []run.Item
	Dismissals []analysis.Dismissal
	Lens       string
	Scratch    string
	Schema     string
	Repro      bool
	Unattended bool
	// Writes means that the agent is to change its checkout.
	Writes bool
	// Commands says what the agent can run, and Libraries what it can read beside its checkout.
	Commands  run.Commands
	Libraries []run.Library
	// Dependencies says where the project's packages come from, and which are missing.
	Dependencies run.Dependencies

	// Sequel says why the call follows another, and Problem what was wrong with that one's answer.
	Sequel  agent.ResumeReason
	Problem string
	// Resumed means that the agent still has the conversation so far.
	Resumed bool
	// Moved is set when the agent comes from a conversation of the user's.
	Moved *Move
}

// Move is an adopted agent's change of folder.
type Move struct{ From, To string }

// Text is a document, or the name of the file that holds it if it is too long for a prompt.
type Text struct {
	Name string `json:"name"`
	Text string `json:"text,omitempty"`
	File string `json:"file,omitempty"`
}

// Change is the diff under review.
type Change struct {
	Diff         string
	Tagged       bool
	Excluded     []string
	Overflow     []string
	OverflowFile string
	// BaseDir holds the changed files as they were before, for an agent that cannot run git.
	BaseDir string
}

// Outdated reports whether some finding quotes code that has changed since.
func (d Data) Outdated() bool {
	return slices.ContainsFunc(d.Findings, func(item run.Item) bool { return item.Outdated })
}

// OthersFeedback is the feedback that does not come from the user.
func (d Data) OthersFeedback() []string { return d.Feedback[len(d.Rejections):] }

// Disputed reports whether some finding comes with arguments.
func (d Data) Disputed() bool {
	return slices.ContainsFunc(d.Findings, func(item run.Item) bool { return item.Against != nil })
}

// Render writes the prompt for a kind of call.
func (t Templates) Render(kind run.Kind, data Data) (string, error) {
	set, err := t.parse()
	if err != nil {
		return "", err
	}
	first, followUp := string(kind), resumeTemplate
	if kind == run.KindExecute && data.Objective != "" {
		first = turnTemplate
	}
	if data.Sequel == agent.AfterTurn {
		followUp = nextTurnTemplate
	}
	var names []string
	if !data.Resumed {
		names = append(names, first)
	}
	aboutTheLastAnswer := []agent.ResumeReason{agent.AfterInvalidAnswer, agent.AfterBlindAnswer, agent.AfterMissingQuotes}
	if data.Resumed || slices.Contains(aboutTheLastAnswer, data.Sequel) {
		names = append(names, followUp)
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

func (t Templates) parse() (*template.Template, error) {
	set, including := template.New(""), false
	set.Funcs(template.FuncMap{
		"fence": tagged("data"),
		"quote": tagged("user"),
		"lines": func(items []string) string { return strings.Join(items, "\n") },
		"json":  indentedJSON,
		"include": func(name string, data Data) (string, error) {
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

// tryAll renders every template with and without its optional parts, so that
// a mistake in a project's own shows before anything is paid for.
func (t Templates) tryAll() error {
	full := Data{
		Docket:     agent.CallInput{Brief: "-", Note: "-", Answers: []run.Exchange{{}}, Findings: []run.Item{{Against: &run.Argument{}}}},
		Directives: []string{"-"}, Scope: []string{"-"}, Guidance: []Text{{}}, Inputs: []Text{{}, {File: "-"}},
		Change:  &Change{Excluded: []string{"-"}, Overflow: []string{"-"}},
		Results: []analysis.Result{{}}, Rules: []run.Rule{{}}, Earlier: []run.Item{{}}, Lens: "-", Repro: true, Sequel: agent.AfterInvalidAnswer,
		Commands: run.CommandsSandboxed, Libraries: []run.Library{{}}, Dismissals: []analysis.Dismissal{{}},
		Dependencies: run.Dependencies{Installed: []string{"-"}, Borrowed: true, Missing: []run.Missing{{}}},
	}
	for _, kind := range run.Kinds {
		for _, data := range []Data{full, {Change: &Change{}}, {Resumed: true}, {Moved: &Move{}, Sequel: agent.AfterTurn}, {Resumed: true, Sequel: agent.AfterTurn}} {
			data.Order = &agent.BuildInput{Stage: &build.Stage{}, Plan: &build.Plan{}, Feedback: data.Directives}
			if data.Sequel == agent.AfterTurn {
				data.Objective, data.Amended, data.Messages, data.RuledOut = "-", true, []string{"-"}, []supervise.DeadEnd{{}}
			}
			if _, err := t.Render(kind, data); err != nil {
				return err
			}
		}
	}
	return nil
}

// tagged encloses a text in a tag made from its own digest, so that the text cannot hold the tag that would close it.
func tagged(kind string) func(string) string {
	return func(content string) string {
		return fmt.Sprintf("<%[1]s-%[2]s>\n%[3]s\n</%[1]s-%[2]s>", kind, run.Digest([]byte(content))[:16], strings.TrimRight(content, "\n"))
	}
}

func indentedJSON(value any) (string, error) {
	data, err := store.Encode(value)
	return string(data), err
}
