package state

import (
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// Status is the answer to run.QueryStatus and the result of a workflow.
type Status struct {
	State      run.State                 `json:"state"`
	WaitingFor run.WaitReason            `json:"waitingFor"`
	Phase      run.Phase                 `json:"phase"`
	Revision   int                       `json:"revision"`
	Gate       run.Gate                  `json:"gate"`
	Questions  run.List[run.Question]    `json:"questions"`
	Counts     run.Counts                `json:"counts"`
	Refusals   run.List[control.Refusal] `json:"refusals"`

	// Obligations say why the gate is what it is, and Reason sums up why a build falls short.
	Obligations []run.Obligation `json:"obligations,omitempty"`
	Reason      string           `json:"reason,omitempty"`

	Failure  string          `json:"failure,omitempty"`
	Approval *build.Approval `json:"approval,omitempty"`
	Stages   []build.Node    `json:"stages,omitempty"`
	// Base and Commit bound the work that was built.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Merge is a handoff's trial of that work against the base.
	Merge *handoff.Merge `json:"merge,omitempty"`
}
