package build

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/run"
)

// State is the state of the build loop for one stage, or of the judging of one commit.
type State struct {
	Purpose Purpose `json:"purpose,omitempty"`
	Stage   string  `json:"stage,omitempty"`
	// Parents are the commits from which the stage starts, and Base is their merge.
	Parents []string `json:"parents,omitempty"`
	Base    string   `json:"base,omitempty"`
	Commit  string   `json:"commit,omitempty"`
	// Attempts counts the executor's turns, and Steps everything that has a folder of its own.
	Attempts int `json:"attempts,omitempty"`
	Steps    int `json:"steps,omitempty"`
	// Executions are the calls whose work is in Commit; Violation is the last one, if its work was thrown away.
	Executions []run.CallKey `json:"executions,omitempty"`
	Violation  *run.CallKey  `json:"violation,omitempty"`
	// LastWork is the call with which the executor's last attempt ended.
	LastWork *run.CallKey `json:"lastWork,omitempty"`
	// Stuck means that the last attempt changed nothing.
	Stuck bool `json:"stuck,omitempty"`
	// GaveUp means that the executor gets no further attempt, although the work falls short.
	GaveUp bool `json:"gaveUp,omitempty"`
	// Kept is the commit of an earlier run from which the stage starts.
	Kept *Kept `json:"kept,omitempty"`
	// Told has, for each of the user's messages to the stage in turn, the attempt that first got it.
	Told []int `json:"told,omitempty"`
	// HandEdits are the paths that the user changed.
	HandEdits []string `json:"handEdits,omitempty"`
	// HookEdits are the files that commit hooks have rewritten.
	HookEdits []HookEdit `json:"hookEdits,omitempty"`
	// Acceptance is about the tests that another seat writes first. Restored are those that the executor has changed.
	Acceptance AcceptanceState `json:"acceptance,omitzero"`
	Restored   []string        `json:"restored,omitempty"`

	// These are about Commit, and are reset with each new one.
	Receipts []CheckResult `json:"receipts,omitempty"`
	Reviews  []Review      `json:"reviews,omitempty"`
	Criteria []string      `json:"criteria,omitempty"`
	Suspects run.Ref       `json:"suspects,omitzero"`
	Verdict  FinalVerdict  `json:"verdict,omitempty"`
	Tree     string        `json:"tree,omitempty"`
	// OutOfScope are the ids of the rules that are not among Criteria, since Commit changes none of their paths.
	OutOfScope []string `json:"outOfScope,omitempty"`
	// Objections are the ids of the criteria and findings for which earlier runs have rejected Tree.
	Objections []string `json:"objections,omitempty"`
	// Repeated means that Reviews are those of an earlier attempt with the same tree.
	Repeated bool `json:"repeated,omitempty"`
	// Rewritten counts how often hooks have rewritten the attempt's work to make Commit.
	Rewritten int `json:"rewritten,omitempty"`
	// Proof is that of Commit's tests.
	Proof ProofResult `json:"proof,omitzero"`

	// LastProof is kept for a later commit that has the same tests.
	LastProof ProofResult `json:"lastProof,omitzero"`
	// Rejected are the latest trees that this build's own verifiers have rejected.
	Rejected []RejectedTree `json:"rejected,omitempty"`
	// Failures are digests of the latest checks that failed, each with its tree.
	Failures []string `json:"failures,omitempty"`
	// Earlier are the receipts of the commits that Commit has replaced.
	Earlier []run.Ref `json:"earlier,omitempty"`
	// Reason says why the work falls short, and Log names the output of a set-up that failed.
	Reason string `json:"reason,omitempty"`
	Log    string `json:"log,omitempty"`
}

// Head is the commit on which the next work is done.
func (b *State) Head() string { return cmp.Or(b.Commit, b.Base) }

// ReviewedBlind reports whether the commit has reviews, and all of them are blind.
func (b *State) ReviewedBlind() bool {
	return len(b.Reviews) > 0 && !slices.ContainsFunc(b.Reviews, func(r Review) bool { return !r.Blind })
}

// MoveTo makes commit the one that is judged.
func (b *State) MoveTo(commit string) {
	for _, receipt := range b.Receipts {
		b.Earlier = append(b.Earlier, receipt.File)
	}
	b.Commit = commit
	b.Receipts = nil
	b.Reviews = nil
	b.Suspects = run.Ref{}
	b.Stuck = false
	b.Tree = ""
	b.Objections = nil
	b.OutOfScope = nil
	b.Repeated = false
	b.Rewritten = 0
	b.SetProof(ProofResult{})
}

// Purpose is why a commit is checked.
type Purpose string

// The purposes.
const (
	OfBaseline Purpose = "baseline"
	OfStage    Purpose = "stage"
	OfResult   Purpose = "result"
	OfContract Purpose = "contract"
)
