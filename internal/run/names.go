package run

// The registered names of the workflows.
const (
	WorkflowDeliberate = "deliberate"
	WorkflowPlan       = "plan"
	WorkflowImplement  = "implement"
	WorkflowStage      = "stage"
	WorkflowVerify     = "verify"
	WorkflowShip       = "ship"
	WorkflowHandoff    = "handoff"
	WorkflowRevise     = "revise"
	WorkflowFollow     = "follow"
	WorkflowCheck      = "check"
	WorkflowSupervise  = "supervise"
)

// The names of a ship's child workflows.
const (
	PartPlan      = "plan"
	PartImplement = "implement"
	PartHandoff   = "handoff"
	PartVerify    = "verify"
)

// WorkflowID is the id of one of a run's workflows. The root has no part.
func WorkflowID(run, part string) string {
	if part == "" {
		return run
	}
	return run + "-" + part
}

// QueryStatus is the query that returns a state.Status.
const QueryStatus = "status"

// QueryAdmits is the query by which a child workflow's dispatch asks the root whether a seat may be called now.
const QueryAdmits = "admits"

// Signal names a message to an open run. Each is also an update with the same validator.
type Signal string

// The signals.
const (
	SignalAnswer   Signal = "answer"
	SignalApprove  Signal = "approve"
	SignalReject   Signal = "reject"
	SignalReverify Signal = "reverify"
	SignalPause    Signal = "pause"
	SignalResume   Signal = "resume"
	SignalWaive    Signal = "waive"
	SignalMessage  Signal = "message"
	SignalAmend    Signal = "amend"
)

// The signals by which a run's workflows share its controls. They carry a control.Change and a control.Snapshot.
const (
	SignalControlChange   = "notice"
	SignalControlSnapshot = "bulletin"
)

// SignalChanged tells a run that one which it has started has changed its state. It has no payload.
const SignalChanged = "changed"

// The search attributes, all of type Keyword.
const (
	AttributeTask  = "SynodTask"
	AttributeType  = "SynodType"
	AttributeState = "SynodState"
)

// Attributes lists the search attributes.
var Attributes = []string{AttributeTask, AttributeType, AttributeState}

// CancelledByForce is the failure of a run whose workflow did not close it when it was cancelled.
const CancelledByForce = "its workflow did not respond to the cancellation, so the run was closed without it"
