package run

import (
	"fmt"
	"strings"
	"time"
)

// The registered names of the workflows.
const (
	WorkflowDeliberate = "deliberate"
	WorkflowPlan       = "plan"
	WorkflowImplement  = "implement"
	WorkflowStage      = "stage"
	WorkflowVerify     = "verify"
	WorkflowShip       = "ship"
	WorkflowHandoff    = "handoff"
	WorkflowCheck      = "check"
	WorkflowSupervise  = "supervise"
)

// QueryStatus is the query that returns a Status.
const QueryStatus = "status"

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

// The signals that a run's workflows send each other.
const (
	SignalNotice   = "notice"
	SignalBulletin = "bulletin"
)

// ErrorRefused is the type of the application error with which a run refuses an update.
const ErrorRefused = "Refused"

// RefusalClosing is the reason for which a run that is about to close refuses every message.
const RefusalClosing = "the run is closing"

// CancelledByForce is the failure of a run whose workflow did not close it when it was cancelled.
const CancelledByForce = "its workflow did not respond to the cancellation, so the run was closed without it"

// The search attributes, all of type Keyword.
const (
	AttributeTask  = "SynodTask"
	AttributeType  = "SynodType"
	AttributeState = "SynodState"
)

// Attributes lists the search attributes.
var Attributes = []string{AttributeTask, AttributeType, AttributeState}

// Expectation lets a sender have its signal refused if the run has moved on.
type Expectation struct {
	Revision *int `json:"revision,omitempty"`
}

// Check refuses a message whose sender saw another revision than the current one.
func (e Expectation) Check(current int) error {
	if e.Revision != nil && *e.Revision != current {
		return fmt.Errorf("revision %d is stale: the run is at revision %d", *e.Revision, current)
	}
	return nil
}

// AnswerQuestion is the payload of SignalAnswer.
type AnswerQuestion struct {
	Expectation
	Question string `json:"question"`
	Text     string `json:"text"`
}

// Reverify is the payload of SignalReverify. With no findings it means all that are unsettled, or else all.
type Reverify struct {
	Expectation
	Findings []string `json:"findings,omitempty"`
	Note     string   `json:"note,omitempty"`
}

// Approve is the payload of SignalApprove. With no option it means the recommended one.
type Approve struct {
	Expectation
	Option string `json:"option,omitempty"`
}

// Reject is the payload of SignalReject.
type Reject struct {
	Expectation
	Reason string `json:"reason"`
}

// Waive is the payload of SignalWaive.
type Waive struct {
	Expectation
	Waiver
}

// Pause is the payload of SignalPause.
type Pause struct {
	Expectation
	Stage string `json:"stage,omitempty"`
}

// Resume is the payload of SignalResume.
type Resume struct {
	Expectation
	Without []string `json:"without,omitempty"`
	// These are the new totals.
	BudgetUSD    float64 `json:"budgetUSD,omitempty"`
	BudgetTokens int64   `json:"budgetTokens,omitempty"`
	MaxTurns     int     `json:"maxTurns,omitempty"`
	// Model, written model[@effort], is for Seat: by default the executor.
	Model   string `json:"model,omitempty"`
	Seat    string `json:"seat,omitempty"`
	Message string `json:"message,omitempty"`
}

// Message is the payload of SignalMessage.
type Message struct {
	Expectation
	Text string `json:"text"`
}

// Refusal records a signal that changed nothing.
type Refusal struct {
	Signal Signal    `json:"signal"`
	Reason string    `json:"reason"`
	At     time.Time `json:"at"`
}

// Status is the answer to QueryStatus and the result of a workflow.
type Status struct {
	State      State          `json:"state"`
	WaitingFor WaitReason     `json:"waitingFor"`
	Phase      Phase          `json:"phase"`
	Revision   int            `json:"revision"`
	Gate       Gate           `json:"gate"`
	Questions  List[Question] `json:"questions"`
	Counts     Counts         `json:"counts"`
	Refusals   List[Refusal]  `json:"refusals"`

	// Obligations say why the gate is what it is, and Reason sums up why a build falls short.
	Obligations []Obligation `json:"obligations,omitempty"`
	Reason      string       `json:"reason,omitempty"`

	Failure  string    `json:"failure,omitempty"`
	Approval *Approval `json:"approval,omitempty"`
	Stages   []Node    `json:"stages,omitempty"`
	// Base and Commit bound the work that was built.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// Counts sums up a run.
type Counts struct {
	Calls      int `json:"calls"`
	Confirmed  int `json:"confirmed"`
	Contested  int `json:"contested"`
	Unverified int `json:"unverified"`
	Refuted    int `json:"refuted"`
	Dismissed  int `json:"dismissed"`
	Ungrounded int `json:"ungrounded"`
}

// Add counts one finding.
func (c *Counts) Add(status FindingStatus) {
	switch status {
	case Confirmed:
		c.Confirmed++
	case Contested:
		c.Contested++
	case Unverified:
		c.Unverified++
	case Refuted:
		c.Refuted++
	case Dismissed:
		c.Dismissed++
	case Ungrounded:
		c.Ungrounded++
	}
}

// String names the statuses that occur: "2 confirmed, 1 refuted".
func (c Counts) String() string {
	var parts []string
	for i, n := range []int{c.Confirmed, c.Contested, c.Unverified, c.Refuted, c.Dismissed, c.Ungrounded} {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", FindingStatuses[i]))
		}
	}
	if len(parts) == 0 {
		return "no findings"
	}
	return strings.Join(parts, ", ")
}
