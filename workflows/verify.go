package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// Verify holds one commit to all its checks and criteria and to the brief, in a fresh checkout.
func Verify(ctx workflow.Context, in Input) (Status, error) {
	b := builder{newRunner(in)}
	b.Build.Purpose = build.OfResult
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
	b.judge()
	b.Build.Verdict, b.Build.Reason = b.standing().Verdict(b.Gate)
	if reason := b.whyUndecidable(); reason != "" {
		b.Build.Reason = reason
	}
	return nil
}

// Check runs the set-up and the configured checks on one commit. It calls no agent.
func Check(ctx workflow.Context, in Input) (Status, error) {
	b := builder{newRunner(in)}
	b.Build.Purpose = build.OfBaseline
	return b.conduct(ctx, run.WorkflowCheck, []phase{
		{run.PhaseIntake, b.intake},
		{run.PhaseBaseline, b.check},
		{run.PhaseVerdict, func(workflow.Context) error { return nil }}, // an open run may stand here
	})
}
