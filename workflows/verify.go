package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
)

// Verify holds one commit to all its checks and criteria and to the brief, in a fresh checkout.
func Verify(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	r.Build.Purpose = build.OfResult
	b := builder{runner: r}
	return r.run(ctx, definition{
		name: run.WorkflowVerify,
		phases: []phase{
			{run.PhaseIntake, r.intake},
			{run.PhaseChecks, b.check},
			{run.PhaseVerification, b.giveVerdict},
		},
		obligations: gate.OfVerification,
	})
}

func (b builder) giveVerdict(ctx workflow.Context) error {
	if len(b.standing().Rejected) == 0 {
		b.review(ctx)
	}
	if b.halted != nil {
		return nil
	}
	b.decideGate()
	b.Build.Verdict, b.Build.Reason = b.standing().Verdict(b.Gate)
	if reason := b.whyUndecidable(); reason != "" {
		b.Build.Reason = reason
	}
	return nil
}
