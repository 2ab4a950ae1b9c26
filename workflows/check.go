package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
)

// Check runs the set-up and the configured checks on one commit. It calls no agent.
func Check(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	r.Build.Purpose = build.OfBaseline
	b := builder{runner: r, reportsObstacles: true}
	return r.run(ctx, definition{
		name: run.WorkflowCheck,
		phases: []phase{
			{run.PhaseIntake, r.intake},
			{run.PhaseBaseline, b.check},
			// This phase has nothing left to do. It stays because histories of the first release pass through it.
			{run.PhaseVerdict, func(workflow.Context) error { return nil }},
		},
		obligations: gate.OfCheck,
	})
}
