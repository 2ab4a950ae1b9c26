package supervise

import (
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// Journal is what a supervised run remembers from turn to turn.
type Journal struct {
	Findings run.List[TrackedFinding] `json:"findings"`
	RuledOut run.List[DeadEnd]        `json:"ruledOut"`
	Carry    run.List[string]         `json:"carry"`
	Messages run.List[Delivered]      `json:"messages"`
	// Audits are the latest ones.
	Audits run.List[AuditEntry] `json:"audits"`
	// Drift has the latest drift audits.
	Drift []DriftAudit `json:"drift,omitempty"`
	// PullRequest is the executor's latest text for the pull request, if the run ends in one.
	PullRequest build.PullText `json:"pullRequest,omitzero"`
}

// Delivered is a message of the user's and the turn that got it.
type Delivered struct {
	Turn int    `json:"turn"`
	Text string `json:"text"`
}

// FindingState is what has become of an auditor's finding.
type FindingState string

// The states of a finding.
const (
	FindingOpen     FindingState = "open"
	FindingFixed    FindingState = "fixed"
	FindingDisputed FindingState = "disputed"
	FindingReopened FindingState = "reopened"
)

// TrackedFinding is an auditor's finding, under the id that it keeps.
type TrackedFinding struct {
	run.Statement
	Status FindingState `json:"status"`
	// Reason says why it has that status, and Turn since when.
	Reason          string         `json:"reason,omitempty"`
	Turn            int            `json:"turn"`
	CounterEvidence []run.Evidence `json:"counterEvidence,omitempty"`
	// Tree is the code against which it was last raised.
	Tree string `json:"tree,omitempty"`
}

// Stands reports whether the executor still has to deal with the finding.
func (t TrackedFinding) Stands() bool { return t.Status == FindingOpen || t.Status == FindingReopened }

// DeadEnd is an approach that was tried and ruled out.
type DeadEnd struct {
	Approach string                 `json:"approach"`
	Reason   string                 `json:"reason"`
	Evidence run.List[run.Evidence] `json:"evidence"`
	// Stale means that its code has changed since: what it quotes or, if it quotes none, anything in Commit.
	Stale  bool   `json:"stale"`
	Run    string `json:"run,omitempty"`
	Turn   int    `json:"turn,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Original means that all its quotes were in the code from which the run started.
	Original bool `json:"original,omitempty"`
}

// AuditOutcome is how an audit ended.
type AuditOutcome string

// The outcomes. Only an audit with a usable answer (heard) counts, for the work or against it.
const (
	AuditHeard     AuditOutcome = "heard"
	AuditDiscarded AuditOutcome = "discarded"
	AuditFailed    AuditOutcome = "failed"
)

// AuditEntry binds an audit to what it was about.
type AuditEntry struct {
	Call     run.CallKey  `json:"call"`
	Turn     int          `json:"turn"`
	Commit   string       `json:"commit"`
	Contract string       `json:"contract"`
	Outcome  AuditOutcome `json:"outcome"`
	// Step is where a failed one broke down.
	Step run.CallStep `json:"step,omitempty"`
	// Blind means that none of the auditor's tools worked, so the audit counts only against the work.
	Blind bool `json:"blind,omitempty"`
}
