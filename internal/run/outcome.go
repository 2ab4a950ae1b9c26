package run

import "time"

// ErrorCode classifies a call that gave no usable answer. docs/providers.md lists them.
type ErrorCode string

// The closed list of error codes.
const (
	CodeFailed        ErrorCode = "failed"
	CodeServer        ErrorCode = "server_error"
	CodeStalled       ErrorCode = "stalled"
	CodeLost          ErrorCode = "lost"
	CodeInvalidAnswer ErrorCode = "invalid_answer"
	CodeUsageLimit    ErrorCode = "usage_limit"
	CodeLogin         ErrorCode = "login"
	CodeUnknownModel  ErrorCode = "unknown_model"
	CodeNotStarted    ErrorCode = "not_started"
	CodeRejected      ErrorCode = "rejected"
	CodeTimeout       ErrorCode = "timeout"
	CodeOutputLimit   ErrorCode = "output_limit"
	CodeViolation     ErrorCode = "violation"
	CodeCancelled     ErrorCode = "cancelled"
	CodeInternal      ErrorCode = "internal"
	CodeOverBudget    ErrorCode = "over_budget"
	CodeNotAllowed    ErrorCode = "not_allowed"
)

// Transient reports whether the same call may well succeed a moment later.
func (c ErrorCode) Transient() bool {
	return c == CodeFailed || c == CodeServer || c == CodeStalled || c == CodeLost
}

// Status maps an error code, or its absence, to the outcome of the call.
func (c ErrorCode) Status() CallStatus {
	switch c {
	case "":
		return CallCompleted
	case CodeTimeout, CodeStalled:
		return CallTimeout
	case CodeViolation:
		return CallViolation
	default:
		return CallError
	}
}

// Step is the step of a call at which this code arises.
func (c ErrorCode) Step() CallStep {
	switch c {
	case "", CodeNotStarted, CodeNotAllowed:
		return StepDispatch
	case CodeViolation:
		return StepCheckout
	case CodeInvalidAnswer:
		return StepAnswer
	default:
		return StepCall
	}
}

// CallStatus is the coarse outcome of a call.
type CallStatus string

// The outcomes of a call.
const (
	CallCompleted CallStatus = "completed"
	CallError     CallStatus = "error"
	CallTimeout   CallStatus = "timeout"
	CallViolation CallStatus = "violation"
)

// CallStep is one of the steps of a call.
type CallStep string

// The steps, in order.
const (
	StepDispatch CallStep = "dispatch"
	StepCall     CallStep = "call"
	StepCheckout CallStep = "checkout"
	StepAnswer   CallStep = "answer"
)

// Outcome is how an agent's process ended, as far as history needs to know.
type Outcome struct {
	Code    ErrorCode `json:"code,omitempty"`
	RetryAt time.Time `json:"retryAt,omitzero"`
	Usage   *Usage    `json:"usage,omitempty"`
	// Throttled means that a usage limit may be only a rate limit, which passes within minutes.
	Throttled bool     `json:"throttled,omitempty"`
	Tools     ToolUse  `json:"tools,omitzero"`
	Commands  Commands `json:"commands,omitempty"`
	// NewConversation means that the agent began a new conversation, and knew nothing of its earlier calls.
	NewConversation bool `json:"afresh,omitempty"`
}

// Worked reports whether there is a sign that the model did anything in the call.
func (o Outcome) Worked() bool {
	return o.Tools.Calls > 0 || o.Usage != nil && o.Usage.OutputTokens > 0
}

// Congestion is empty unless the call ended for a reason that passes within minutes.
func (o Outcome) Congestion() Congestion {
	switch {
	case o.Code == CodeServer:
		return Overload
	case o.Code == CodeUsageLimit && o.Throttled:
		return RateLimit
	default:
		return ""
	}
}

// Congestion says why a provider turns calls away for a few minutes.
type Congestion string

// The kinds of congestion.
const (
	Overload  Congestion = "overload"
	RateLimit Congestion = "rate_limit"
)
