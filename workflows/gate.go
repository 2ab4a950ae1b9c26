package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// decideGate is the only place where a build gets its gate. The phases gather evidence, and decide only what comes
// next.
func (r *runner) decideGate() {
	if r.def.obligations == nil {
		return
	}
	r.Obligations = append(r.def.obligations(r.in, r.Progress), gate.OfBase(r.Progress)...)
	r.Gate = gate.Worst(r.Obligations)
}

// verifyResult has a child verify the result, and reports whether it has passed.
func (r *runner) verifyResult(ctx workflow.Context, from state.StartPoint) (bool, error) {
	status, err := r.runChild(ctx, run.WorkflowVerify, run.PartVerify, state.New(from))
	r.Final = build.Judgement{Commit: from.Commit, Gate: status.Gate, Obligations: status.Obligations}
	return status.Gate == run.GatePassed, err
}

// recallFinal is for a run that the first release continued as new after its final verification. That release kept
// only the gate.
func (r *runner) recallFinal() {
	verified := r.Phase == run.PhaseApproval || r.Phase == run.PhasePublication
	if verified && r.Final.Gate == "" {
		r.Final = build.Judgement{Commit: r.Result, Gate: r.Gate}
	}
}
