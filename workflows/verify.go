package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
)

// Verify holds one commit to all its checks and criteria and to the brief, in a fresh checkout.
func Verify(ctx workflow.Context, in Input) (Status, error) {
	b := builder{newConductor(in)}
	b.Build.Purpose = run.OfResult
	return b.conduct(ctx, run.WorkflowVerify, []phase{
		{run.PhaseIntake, b.intake},
		{run.PhaseChecks, b.check},
		{run.PhaseVerification, b.pronounce},
	})
}

func (b builder) pronounce(ctx workflow.Context) error {
	if len(b.standing().Rejected) == 0 {
		b.review(ctx)
	}
	if b.halted != nil {
		return nil
	}
	if b.undecidable() {
		b.Build.Verdict, b.Gate, b.Build.Reason = run.Conditional, run.GateUndecided, blindVerifiers
		return nil
	}
	b.Build.Verdict, b.Gate, b.Build.Reason = b.standing().Verdict(len(b.Build.Reviews) > 0)
	return nil
}

// Check runs the set-up and the configured checks on one commit. It calls no agent.
func Check(ctx workflow.Context, in Input) (Status, error) {
	b := builder{newConductor(in)}
	b.Build.Purpose = run.OfBaseline
	return b.conduct(ctx, run.WorkflowCheck, []phase{
		{run.PhaseIntake, b.intake},
		{run.PhaseBaseline, b.check},
		{run.PhaseVerdict, b.passBaseline},
	})
}

func (b builder) passBaseline(workflow.Context) error {
	if b.Gate = run.GatePassed; b.Build.Reason != "" || len(b.standing().Failing) > 0 {
		b.Gate = run.GateFailed
	}
	return nil
}
