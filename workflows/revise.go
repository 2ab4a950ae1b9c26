package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// Revise adds to a pull request. It is a ship whose plan was made at intake, and whose final verification is of the
// whole pull request. Build.Base is where that leaves the base.
func Revise(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	v := revision{r}
	return r.run(ctx, definition{
		name:  run.WorkflowRevise,
		roles: []run.Role{run.Executor},
		phases: []phase{
			{run.PhaseIntake, r.intake},
			{run.PhaseChecks, v.takeCleanMerge},
			{run.PhaseImplementation, ship{r}.implement},
			{run.PhaseVerification, v.verify},
			{run.PhasePublication, v.handOff},
		},
		checkInput:  r.requireApproval,
		obligations: gate.OfShip,
	})
}

type revision struct{ *runner }

// takeCleanMerge spares the executor a merge that is all the work, if the checks pass on it.
// Build.Commit is that merge.
func (v revision) takeCleanMerge(ctx workflow.Context) error {
	merged := v.Build.Commit
	if merged == "" {
		return nil
	}
	b := builder{runner: v.runner, reportsObstacles: true}
	results, finished := b.checkAside(ctx, v.Build.Base, merged)
	v.Build.Reason, v.Build.Log = "", "" // the stage meets the same obstacle, and the user can open its checkout
	passed := finished && len(b.failingAmong(results)) == 0
	if !passed || !b.branch(ctx, merged, "") {
		return nil
	}
	v.Stages = nil
	v.Result = merged
	v.next = run.PhaseVerification
	return nil
}

func (v revision) result() state.StartPoint {
	return state.StartPoint{Approval: v.Approval, Stages: v.Stages, Base: v.Build.Base, Commit: v.Result}
}

func (v revision) verify(ctx workflow.Context) error {
	passed, err := v.verifyResult(ctx, v.result())
	if !passed {
		v.next = run.PhaseClosed
	}
	return err
}

func (v revision) handOff(ctx workflow.Context) error {
	_, err := v.runChild(ctx, run.WorkflowHandoff, run.PartHandoff, state.New(v.result()))
	return err
}
