package state

import (
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// StartPoint is what a workflow that builds or verifies starts from.
type StartPoint struct {
	// Draft is the user's own plan, from which planning starts.
	Draft    run.Ref         `json:"draft,omitzero"`
	Approval *build.Approval `json:"approval,omitempty"`
	Stages   []build.Node    `json:"stages,omitempty"`
	Waivers  []run.Waiver    `json:"waivers,omitempty"`
	Contract run.Ref         `json:"contract,omitzero"`
	// Base and Commit bound the work that is to be verified or, for a stage, has been done so far.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// New is the state of a workflow that has not begun.
func New(from StartPoint) *Progress {
	p := &Progress{Format: run.Format, Phase: run.PhaseIntake, Desk: control.Controls{Revision: 1, Waivers: from.Waivers}}
	p.Approval = from.Approval
	p.Stages = from.Stages
	p.Planning.Draft = from.Draft
	p.Build.Base = from.Base
	p.Build.Commit = from.Commit
	p.Supervision.Contract = from.Contract
	if from.Contract.Path != "" {
		p.Build.Purpose = build.OfContract
	}
	return p
}
