// Package agent has the data of one call to an agent: what it is asked, and what it answers. Its sub-packages write the
// prompt, start the provider's CLI, serve its tools and read its answer.
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package agent

import (
	"time"

	"github.com/synod/synod/internal/run"
)

// Call is the argument of the activities that carry out one call.
type Call struct {
	Run    string       `json:"run"`
	Key    run.CallKey  `json:"key"`
	Reason ResumeReason `json:"sequel,omitempty"`
	Input  run.Ref      `json:"docket,omitzero"`
	// Follows is the call whose conversation this one continues, if that is not its own last attempt.
	Follows *run.CallKey `json:"follows,omitempty"`
	// SetUp means that a reader gets the build checkout that has just been set up for it.
	SetUp bool `json:"furnished,omitempty"`
	// Base and Commit are what the call works on, if that is not the run's snapshot.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Substitute takes the place of the roster's seat.
	Substitute *run.Seat `json:"standIn,omitempty"`
	// Allowance is what is left of the budget, and Time of the deadline.
	Allowance run.Amount    `json:"allowance,omitzero"`
	Time      time.Duration `json:"time,omitempty"`
	// Concurrent means that the seat has another call at the same time, so this one needs a place of its own.
	Concurrent bool `json:"concurrent,omitempty"`
	// Finish has the activity that awaits the agent also check its writes and collect its answer.
	Finish bool `json:"finish,omitempty"`
	// Parent is the parent of the workflow that makes the call. If it is set, the dispatch first sees that this is open,
	// and that the root admits the call.
	Parent string `json:"parent,omitempty"`
}

// Dispatched is what came of starting a call's agent.
type Dispatched struct {
	Launched bool `json:"launched,omitempty"`
	// Ending is set if the agent has been awaited too.
	Ending *Ending `json:"ending,omitempty"`
}

// Ending is how a call has ended.
type Ending struct {
	run.Outcome
	// Checked is set if the writes have been checked and the answer collected too.
	Checked *Checked `json:"checked,omitempty"`
}

// Checked is what a call has left behind. Reply is empty if the answer was not to be read.
type Checked struct {
	Violated bool  `json:"violated,omitempty"`
	Reply    Reply `json:"reply,omitzero"`
}

// Check has the writes of a call that has ended checked and its answer collected, in the order that its kind needs.
// A reader's answer is not read after a violation; a writer's may declare changes, so it is read first.
// After an error the result has what the step before it gave.
func (c Call) Check(answered bool, checkWrites func() (bool, error), collect func() (Reply, error)) (Checked, error) {
	var checked Checked
	var err error
	writes := c.Key.Kind.Access() == run.AccessWrite
	if writes && answered {
		checked.Reply, err = collect()
	}
	if err != nil {
		return checked, err
	}
	checked.Violated, err = checkWrites()
	if err != nil || writes || !answered || checked.Violated {
		return checked, err
	}
	checked.Reply, err = collect()
	return checked, err
}

// ResumeReason says why a call continues the attempt before it instead of starting from scratch.
type ResumeReason string

// The reasons to continue a conversation.
const (
	AfterInvalidAnswer ResumeReason = "repair"
	AfterInterruption  ResumeReason = "interrupted"
	AfterUserAnswer    ResumeReason = "answered"
	// AfterFeedback starts a new attempt at a plan or a stage.
	AfterFeedback ResumeReason = "feedback"
	// AfterTurn starts the next turn of a supervised run.
	AfterTurn ResumeReason = "turn"
	// AfterBlindAnswer follows an answer for which none of the agent's tool calls worked.
	AfterBlindAnswer ResumeReason = "blind"
	// AfterMissingQuotes asks for quotes that can be found.
	AfterMissingQuotes ResumeReason = "quotes"
	// AfterQuestion puts the user's question to a seat, in the conversation in which it dealt with the finding.
	AfterQuestion ResumeReason = "question"
)
