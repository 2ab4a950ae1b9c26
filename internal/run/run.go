// Package run has the words that all of synod shares, such as seats, calls, findings and usage, and the table of run
// types (Types). It knows no feature and does no I/O. Its sub-packages have what a run freezes (frozen), keeps (state),
// takes from its user (control) and publishes (record).
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package run

// Format is the version of the files in a run's folder and of the JSON that synod prints.
const Format = 1

// State says where a run stands.
type State string

// The states of a run.
const (
	Running    State = "running"
	Waiting    State = "waiting"
	Paused     State = "paused"
	Done       State = "done"
	Incomplete State = "incomplete"
	Failed     State = "failed"
	Cancelled  State = "cancelled"
)

// Closed reports whether the run has ended.
func (s State) Closed() bool { return s != Running && s != Waiting && s != Paused }

// Settled reports whether the run went through all its phases.
func (s State) Settled() bool { return s == Done || s == Incomplete }

// Gate is the verdict for scripts. It is empty, and null in JSON, when the run has no gate.
type Gate string

// The verdicts of a gate.
const (
	GatePassed    Gate = "passed"
	GateFailed    Gate = "failed"
	GateUndecided Gate = "undecided"
)

// MarshalJSON implements json.Marshaler.
func (g Gate) MarshalJSON() ([]byte, error) { return nullIfEmpty(string(g)) }

// WaitReason is what a waiting run needs.
type WaitReason string

// The reasons to wait. Only ForLimit, ForRetry, ForRun and ForPull pass without a person.
const (
	ForAnswer   WaitReason = "answer"
	ForLogin    WaitReason = "login"
	ForLimit    WaitReason = "limit"
	ForApproval WaitReason = "approval"
	ForConflict WaitReason = "conflict"
	ForSetup    WaitReason = "setup"
	ForBudget   WaitReason = "budget"
	// ForPull is a followed pull request on which there is nothing to do. It needs no person.
	ForPull WaitReason = "pull-request"
	// ForOwnRun is a run that this one has started, and that needs a person. The wait's detail is its id.
	ForOwnRun WaitReason = "own-run"
	// ForCaller is the calling agent's turn to answer. Only the record has it.
	ForCaller WaitReason = "host"
	// ForEdits is a stage whose checkout the user has; the run is then paused.
	ForEdits WaitReason = "edits"
	// ForRetry is the pause before a failed step is tried again. The run counts as running meanwhile.
	ForRetry WaitReason = "retry"
	// ForRun means that the run builds on another, which has not ended. The wait's detail is that one's id.
	ForRun WaitReason = "run"
)

// WaitReasons lists them all.
var WaitReasons = []WaitReason{
	ForAnswer, ForLogin, ForLimit, ForApproval, ForConflict, ForSetup, ForBudget, ForPull, ForOwnRun, ForCaller,
	ForEdits, ForRetry, ForRun,
}

// MarshalJSON implements json.Marshaler.
func (w WaitReason) MarshalJSON() ([]byte, error) { return nullIfEmpty(string(w)) }
