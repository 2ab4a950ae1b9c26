package state

import (
	"time"

	"github.com/synod/synod/internal/run"
)

// Ask is a question about a finding of a run that has ended. A Progress that has one is the state of that question
// alone. It is stored beside the run's own state, which asking therefore cannot change.
type Ask struct {
	Number  int       `json:"number"`
	Finding string    `json:"finding"`
	Worker  string    `json:"worker"`
	AskedAt time.Time `json:"askedAt"`
	// Input is what its calls are about, the question's text included.
	Input run.Ref `json:"input"`
	// Follows is the call whose conversation is resumed, if that can be done.
	Follows *run.CallKey `json:"follows,omitempty"`

	// Answer is the file of the answer that was taken. Resumed and Blind are about that answer.
	Answer  run.Ref `json:"answer,omitzero"`
	Resumed bool    `json:"resumed,omitempty"`
	Blind   bool    `json:"blind,omitempty"`
}

// Workflow names the workflow that carries on from this input.
func (in Input) Workflow() string {
	if in.Progress != nil && in.Progress.Ask != nil {
		return run.WorkflowAsk
	}
	return run.TypeOf(in.Type).Workflow
}
