package run

import (
	"fmt"
	"strings"
	"time"
)

// Kind is what a call asks of an agent.
type Kind string

// The kinds of call.
const (
	KindInitial  Kind = "initial"
	KindCritic   Kind = "critic"
	KindGroup    Kind = "group"
	KindReverify Kind = "reverify"
	KindReport   Kind = "report"
	KindPlan     Kind = "plan"
	KindAttack   Kind = "plan-verify"
	KindExecute  Kind = "execute"
	KindVerify   Kind = "verify"
	KindOpinion  Kind = "opinion"
)

// Kinds lists them all.
var Kinds = []Kind{KindInitial, KindCritic, KindGroup, KindReverify, KindReport, KindPlan, KindAttack, KindExecute, KindVerify, KindOpinion}

// Judges reports whether a result is incomplete without a call of this kind.
func (k Kind) Judges() bool {
	return k.Analyses() || k == KindReverify || k == KindAttack || k == KindVerify
}

// Analyses reports whether a call of this kind raises findings.
func (k Kind) Analyses() bool { return k == KindInitial || k == KindCritic }

// Access is the write policy of a call.
type Access string

// The write policies. The audit holds the first two to "no tracked file changes", the last to its stage's paths.
const (
	AccessNone  Access = "none"
	AccessRead  Access = "read"
	AccessWrite Access = "write"
)

// Access returns the write policy of this kind of call.
func (k Kind) Access() Access {
	switch k {
	case KindGroup, KindReport, KindOpinion:
		return AccessNone
	case KindExecute:
		return AccessWrite
	default:
		return AccessRead
	}
}

// Role returns the role whose time limits apply to this kind of call.
func (k Kind) Role() Role {
	switch k {
	case KindCritic:
		return Critic
	case KindGroup:
		return Lead
	case KindReport:
		return ReportWriter
	case KindExecute:
		return Executor
	case KindOpinion:
		return Adviser
	default:
		return Worker
	}
}

// CallKey identifies one paid call within a run.
type CallKey struct {
	Worker  string `json:"worker"`
	Kind    Kind   `json:"kind"`
	Round   int    `json:"round"`
	Attempt int    `json:"attempt"`
	// Stage is set for the calls of one stage.
	Stage string `json:"stageId,omitempty"`
}

// Place names the seat's own checkout and scratch folder, which differ from stage to stage.
func (k CallKey) Place() string { return strings.TrimSuffix(k.Worker+"."+k.Stage, ".") }

// SameRequest reports whether two calls differ only in their attempt.
func (k CallKey) SameRequest(other CallKey) bool {
	k.Attempt = other.Attempt
	return k == other
}

// String is the name of the call's folder.
func (k CallKey) String() string {
	return strings.TrimSuffix(fmt.Sprintf("%s.%s.%d.%d.%s", k.Worker, k.Kind, k.Round, k.Attempt, k.Stage), ".")
}

// Label describes the call to a person.
func (k CallKey) Label() string {
	label := "analysis"
	switch k.Kind {
	case KindCritic:
		label = "critique"
	case KindGroup:
		label = "grouping"
	case KindReverify:
		label = fmt.Sprintf("vote, round %d", k.Round)
	case KindReport:
		label = "summary"
	case KindPlan:
		label = "plan"
	case KindAttack:
		label = "attack on the plan"
	case KindExecute:
		label = "work"
	case KindVerify:
		label = "verification"
	case KindOpinion:
		label = "opinion"
	}
	if k.Stage != "" {
		label += " on " + k.Stage
	}
	if k.Attempt > 1 {
		label += fmt.Sprintf(" (attempt %d)", k.Attempt)
	}
	return label
}

// Sequel says why a call continues the attempt before it instead of starting afresh.
type Sequel string

// The reasons to continue a conversation.
const (
	AfterInvalidAnswer Sequel = "repair"
	AfterInterruption  Sequel = "interrupted"
	AfterUserAnswer    Sequel = "answered"
	// AfterFeedback starts a new attempt at a plan or a stage.
	AfterFeedback Sequel = "feedback"
	// AfterTurn starts the next turn of a supervised run.
	AfterTurn Sequel = "turn"
	// AfterBlindAnswer follows an answer for which none of the agent's tool calls worked.
	AfterBlindAnswer Sequel = "blind"
	// AfterMissingQuotes asks for quotes that can be found.
	AfterMissingQuotes Sequel = "quotes"
)

// Call is the argument of the activities that carry out one call.
type Call struct {
	Run    string  `json:"run"`
	Key    CallKey `json:"key"`
	Sequel Sequel  `json:"sequel,omitempty"`
	Docket Ref     `json:"docket,omitzero"`
	// Furnished means that a reader gets the workshop that has just been set up for it.
	Furnished bool `json:"furnished,omitempty"`
	// Base and Commit are what the call works on, if that is not the run's snapshot.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// StandIn takes the place of the roster's seat.
	StandIn *Seat `json:"standIn,omitempty"`
	// Allowance is what is left of the budget, and Time of the deadline.
	Allowance Amount        `json:"allowance,omitzero"`
	Time      time.Duration `json:"time,omitempty"`
}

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

// CallStatus is the coarse outcome of a call.
type CallStatus string

// The outcomes of a call.
const (
	CallCompleted CallStatus = "completed"
	CallError     CallStatus = "error"
	CallTimeout   CallStatus = "timeout"
	CallViolation CallStatus = "violation"
)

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

// Usage is what a provider reported for one call. InputTokens includes the cached ones.
type Usage struct {
	InputTokens       int64    `json:"inputTokens"`
	CachedInputTokens int64    `json:"cachedInputTokens,omitempty"`
	OutputTokens      int64    `json:"outputTokens"`
	CostUSD           *float64 `json:"costUSD"`
	// EstimatedUSD is synod's own figure, from the tokens and the catalogue, where the provider gave none.
	EstimatedUSD *float64 `json:"estimatedUSD,omitempty"`
}

// Known returns nil for a usage that says nothing, so that it is never shown as free.
// A figure that is negative or beyond belief counts as not given.
func (u Usage) Known() *Usage {
	u.InputTokens, u.CachedInputTokens = max(u.InputTokens, 0), max(u.CachedInputTokens, 0)
	u.OutputTokens = max(u.OutputTokens, 0)
	if max(u.InputTokens, u.CachedInputTokens, u.OutputTokens) > MaxNumber {
		u.InputTokens, u.CachedInputTokens, u.OutputTokens = 0, 0, 0
	}
	if u.CostUSD != nil && !ValidAmount(*u.CostUSD) {
		u.CostUSD = nil
	}
	u.EstimatedUSD = nil
	if u.InputTokens == 0 && u.OutputTokens == 0 && (u.CostUSD == nil || *u.CostUSD == 0) {
		return nil
	}
	return &u
}

// Outcome is how an agent's process ended, as far as history needs to know.
type Outcome struct {
	Code    ErrorCode `json:"code,omitempty"`
	RetryAt time.Time `json:"retryAt,omitzero"`
	Usage   *Usage    `json:"usage,omitempty"`
	// Throttled means that a usage limit may be only a rate limit, which passes within minutes.
	Throttled bool     `json:"throttled,omitempty"`
	Tools     ToolUse  `json:"tools,omitzero"`
	Commands  Commands `json:"commands,omitempty"`
	// Afresh means that the agent began a new conversation, and knew nothing of its earlier calls.
	Afresh bool `json:"afresh,omitempty"`
}

// Worked reports whether there is a sign that the model did anything in the call.
func (o Outcome) Worked() bool {
	return o.Tools.Calls > 0 || o.Usage != nil && o.Usage.OutputTokens > 0
}

// Congestion says why a provider turns calls away for a few minutes.
type Congestion string

// The kinds of congestion.
const (
	Overload  Congestion = "overload"
	RateLimit Congestion = "rate_limit"
)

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

// Reply is an agent's checked answer with the text left out; File holds that.
type Reply struct {
	Invalid   bool       `json:"invalid,omitempty"`
	File      Ref        `json:"file,omitzero"`
	Claims    []Claim    `json:"claims,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	Groups    [][]string `json:"groups,omitempty"`
	Ballots   []Ballot   `json:"ballots,omitempty"`
	Review    Review     `json:"review,omitzero"`
	Cut       Cut        `json:"cut,omitzero"`
	// Objected means that an invalid answer plainly has a serious finding or a failed criterion.
	Objected bool `json:"objected,omitempty"`
	// Unquoted means that something in it that matters has no quote that was found.
	Unquoted bool `json:"unquoted,omitempty"`
	// Draft is a plan, and Problems counts what is wrong with its graph.
	Draft    Ref    `json:"draft,omitzero"`
	Problems int    `json:"problems,omitempty"`
	Done     bool   `json:"done,omitempty"`
	Advice   Advice `json:"advice,omitempty"`
}
