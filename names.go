package synod

import "github.com/synod/synod/internal/run"

// Type is a kind of run. A project can define more of its own.
type Type string

// The built-in types.
const (
	TypeReview                Type = "review"
	TypeErrorAnalysis         Type = "error-analysis"
	TypeRequirementsDiscovery Type = "requirements-discovery"
	TypeImprovementDiscovery  Type = "improvement-discovery"
	TypePlanning              Type = "implementation-planning"
	TypeImplementation        Type = "implementation"
	TypeVerification          Type = "final-verification"
	TypeHandoff               Type = "release-handoff"
	TypeShip                  Type = "ship"
	TypeSupervise             Type = "supervise"
	TypeCheck                 Type = "check"
	// TypeFix can be read and signalled, but only `synod fix` starts it.
	TypeFix Type = "fix"
	// TypeRevise can be read and signalled, but only `synod revise` and `synod follow` start it.
	TypeRevise Type = "revise"
	// TypeFollow can be read and signalled, but only `synod follow` and `synod ship --follow` start it.
	// It starts the runs of TypeComments.
	TypeFollow   Type = "follow"
	TypeComments Type = "comments"
)

// State says whether a run is at work, waits or has ended.
type State string

// The states. A run is incomplete if it has ended with a result of which a part is missing.
const (
	StateRunning    State = "running"
	StateWaiting    State = "waiting"
	StatePaused     State = "paused"
	StateDone       State = "done"
	StateIncomplete State = "incomplete"
	StateFailed     State = "failed"
	StateCancelled  State = "cancelled"
)

// Ended reports whether a run in this state is over.
func (s State) Ended() bool { return run.State(s).Closed() }

// WaitReason is what a run waits for.
type WaitReason string

// The reasons. A run waits for its host when the agent that started it has a seat, and it is that agent's turn.
const (
	WaitAnswer   WaitReason = "answer"
	WaitApproval WaitReason = "approval"
	WaitBudget   WaitReason = "budget"
	WaitConflict WaitReason = "conflict"
	WaitEdits    WaitReason = "edits"
	WaitHost     WaitReason = "host"
	WaitPull     WaitReason = "pull-request"
	WaitOwnRun   WaitReason = "own-run"
	WaitLimit    WaitReason = "limit"
	WaitLogin    WaitReason = "login"
	WaitRun      WaitReason = "run"
	WaitSetup    WaitReason = "setup"
)

// Gate is a run's verdict.
type Gate string

// The verdicts. A gate is undecided if evidence is missing, which is not a pass.
const (
	GatePassed    Gate = "passed"
	GateFailed    Gate = "failed"
	GateUndecided Gate = "undecided"
)

// Severity is how much a finding matters.
type Severity string

// The severities, the highest first.
const (
	SeverityCritical Severity = "critical"
	SeverityHigh     Severity = "high"
	SeverityMedium   Severity = "medium"
	SeverityLow      Severity = "low"
)

// Status is what has become of a finding.
type Status string

// The statuses. Findings with one of the first three still stand.
const (
	StatusConfirmed  Status = "confirmed"
	StatusContested  Status = "contested"
	StatusUnverified Status = "unverified"
	StatusRefuted    Status = "refuted"
	StatusDismissed  Status = "dismissed"
	StatusUngrounded Status = "ungrounded"
)

// The names of the signals, for a program that has a Temporal client of its own. The workflow's id is the run's.
// The methods of [Run] send the same signals.
const (
	SignalAnswer   = "answer"
	SignalApprove  = "approve"
	SignalReject   = "reject"
	SignalReverify = "reverify"
	SignalPause    = "pause"
	SignalResume   = "resume"
	SignalWaive    = "waive"
	SignalMessage  = "message"
	SignalAmend    = "amend"
)
