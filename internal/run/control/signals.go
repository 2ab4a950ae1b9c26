package control

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/synod/synod/internal/run"
)

// ErrorRefused is the type of the application error with which a run refuses an update.
const ErrorRefused = "Refused"

// RefusalClosing is the reason for which a run that is about to close refuses every message.
const RefusalClosing = "the run is closing"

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
	// Prove asks for proofs instead of votes. With no findings it means the most severe standing ones.
	Prove bool `json:"prove,omitempty"`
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
	run.Waiver
}

// Pause is the payload of SignalPause.
type Pause struct {
	Expectation
	Stage string `json:"stage,omitempty"`
	// Checkout asks a supervised run for its executor's checkout, as Stage does a stage.
	Checkout bool `json:"checkout,omitempty"`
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
	// Stage is required in a run that has stages.
	Stage string `json:"stage,omitempty"`
}

// Amend is the payload of SignalAmend. What it leaves out stays as it is.
type Amend struct {
	Expectation
	Objective string   `json:"objective,omitempty"`
	Criteria  []string `json:"criteria,omitempty"`
	// Checks replace those that the user added to the configured ones.
	Checks []string   `json:"checks,omitempty"`
	Rules  []run.Rule `json:"rules,omitempty"`
}

// Validate says why an amendment cannot be taken, if it cannot.
func (a Amend) Validate() error {
	texts := slices.Concat(a.Criteria, a.Checks)
	for _, rule := range a.Rules {
		texts = append(texts, rule.ID, rule.Text)
	}
	if a.Objective != "" {
		texts = append(texts, a.Objective)
	}
	if len(texts) == 0 {
		return errors.New("the amendment changes nothing")
	}
	whole := ""
	for _, text := range texts {
		if err := CheckText("amendment's objective, criterion, check or rule", text); err != nil {
			return err
		}
		whole += text
	}
	return CheckText("amendment", whole)
}

// Refusal records a signal that changed nothing.
type Refusal struct {
	Signal run.Signal `json:"signal"`
	Reason string     `json:"reason"`
	At     time.Time  `json:"at"`
}
