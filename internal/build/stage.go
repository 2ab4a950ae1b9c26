package build

import "github.com/synod/synod/internal/run"

// StageState says where a stage stands.
type StageState string

// The states of a stage.
const (
	StagePending  StageState = "pending"
	StageRunning  StageState = "running"
	StageVerified StageState = "verified"
	StageFailed   StageState = "failed"
	StageBlocked  StageState = "blocked"
)

// Node is a stage as the scheduler sees it.
type Node struct {
	ID        string     `json:"id"`
	DependsOn []string   `json:"dependsOn,omitempty"`
	State     StageState `json:"state"`
	// Run is the one that builds it or has built it; empty if none has taken it.
	Run    string `json:"run,omitempty"`
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Undecided means that it has failed only because its verifiers could not check it.
	Undecided bool `json:"undecided,omitempty"`
	// TestsProven is the stage's own obligation under --require-proof.
	TestsProven *run.Obligation `json:"testsProven,omitempty"`
	// Reason says why it failed or is blocked.
	Reason string `json:"reason,omitempty"`
	// Kept is set if it takes over the commit of an earlier run.
	Kept *Kept `json:"kept,omitempty"`
}

// Unfinished reports whether the run that has the stage may still work on it.
func (n Node) Unfinished() bool { return n.State == StagePending || n.State == StageRunning }

// TakeObligations keeps what the run's own gate repeats of the stage's.
func (n *Node) TakeObligations(obligations []run.Obligation) {
	n.TestsProven = nil
	for _, obligation := range obligations {
		if obligation.ID == run.TestsProven {
			n.TestsProven = &obligation
		}
	}
}

// StageRecord is a stage as a run's record shows it.
type StageRecord struct {
	Node
	Title    string `json:"title"`
	Branch   string `json:"branch"`
	Commit   string `json:"commit"`
	Attempts int    `json:"attempts"`
	// Summaries are what the executor said of its work, oldest first.
	Summaries []string `json:"summaries,omitempty"`
	// Acceptance is set if another seat was to write tests first.
	Acceptance *Acceptance `json:"acceptance,omitempty"`
	// Receipts are those on Commit.
	Receipts  run.List[run.Receipt]     `json:"receipts"`
	Criteria  run.List[Criterion]       `json:"criteria"`
	Findings  run.List[run.Member]      `json:"findings"`
	OutOfPlan run.List[OutOfPlanChange] `json:"outOfPlan"`
	Suspects  run.List[string]          `json:"suspects"`
	Carry     run.List[string]          `json:"carry"`
	// Proof is that of Commit's tests. It is set once the checks have passed.
	Proof *Proof `json:"proof,omitempty"`
	// Messages are the user's, to its executor.
	Messages []Message `json:"messages,omitempty"`
}

// Message is a text of the user's for a stage's executor. Attempt is the first that got it.
type Message struct {
	Text      string `json:"text"`
	Delivered bool   `json:"delivered"`
	Attempt   int    `json:"attempt,omitempty"`
}

// OutOfPlanChange is a change outside a stage's paths, with the executor's reason for it.
type OutOfPlanChange struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// StagePart is the name of a stage's child workflow.
func StagePart(id string) string { return "stage-" + id }

// ExemptByPlan starts the exemption of a stage that its plan has freed from proving its tests.
const ExemptByPlan = "The plan exempts this stage: "
