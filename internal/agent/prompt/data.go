package prompt

import (
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// Docket is the name under which users' templates read the call's input.
type Docket = agent.CallInput

// Data is what a template can use. docs/templates.md lists it for those who write their own.
type Data struct {
	// Docket is the call's input.
	Docket
	Title      string
	Directives []string
	Scope      []string
	Guidance   []Text
	Inputs     []Text
	Change     *Change
	Intent     string
	Results    []analysis.Result
	Rules      []run.Rule
	Earlier    []run.Item
	Dismissals []analysis.Dismissal
	Lens       string
	Scratch    string
	Schema     string
	Repro      bool
	Unattended bool
	// OtherDismissals and PastFindings come from the repository's other branches and earlier reviews.
	OtherDismissals []analysis.BranchDismissal
	PastFindings    []analysis.PastFinding
	// Linters has what each check that prints SARIF reports on the changed lines.
	Linters []Text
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
	// Excerpt has the parts of File that matter most.
	Excerpt string `json:"excerpt,omitempty"`
}

// Change is the diff under review.
type Change struct {
	Diff         string
	Tagged       bool
	Excluded     []string
	Overflow     []string
	OverflowFile string
	// NumberedDiff and NumberedOverflowFile have the same diffs, with a line number before each line.
	NumberedDiff         string
	NumberedOverflowFile string
	// Divided means that further calls examine the files of a large change that are neither in Diff nor in Overflow.
	Divided bool
	// BaseDir holds the changed files as they were before, for an agent that cannot run git.
	BaseDir string
	// Incremental means that the diff holds only what has changed after the last review. Others then names the rest of
	// the change's files, as far as they fit.
	Incremental bool
	Others      []string
}

// Outdated reports whether some finding quotes code that has changed since.
func (d Data) Outdated() bool {
	return slices.ContainsFunc(d.Findings, func(item run.Item) bool { return item.Outdated })
}

// OthersFeedback is the feedback that does not come from the user.
func (d Data) OthersFeedback() []string {
	if d.Order == nil {
		return nil
	}
	return d.Feedback[len(d.Rejections):]
}

// Disputed reports whether some finding comes with arguments.
func (d Data) Disputed() bool {
	return slices.ContainsFunc(d.Findings, func(item run.Item) bool { return item.Against != nil })
}

// view is Data as a template gets it. Data reaches the fields for building through the pointer Order, so it could not
// read them in a call that has none. The copy here is embedded less deeply, so it takes precedence: those fields are
// then empty, while {{if .Order}} still tells the calls apart.
type view struct {
	Data
	agent.BuildInput `json:"-"`
}

func viewOf(data Data) view {
	v := view{Data: data}
	if data.Order != nil {
		v.BuildInput = *data.Order
	}
	return v
}
