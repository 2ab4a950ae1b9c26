package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// stepsPerHandoff keeps the numbers of each handoff's steps apart, since a step finds its stored result by its number.
const stepsPerHandoff = 100_000

// handOff has a child push the work and open its pull request. A rejection gives the work back to the executor.
func (s supervision) handOff(ctx workflow.Context) error {
	switch {
	case gate.Worst(gate.OfSupervision(s.in, s.Progress)) != run.GatePassed:
		return nil
	case s.Result == s.Build.Base:
		s.AddNote("Nothing was handed off, since the work changes no file.")
		return nil
	}
	start := state.New(state.StartPoint{Contract: s.Supervision.Contract, Base: s.Build.Base, Commit: s.Result})
	start.Build.Steps = s.Supervision.Handoffs * stepsPerHandoff
	s.Supervision.Handoffs++
	s.links = nil // the last handoff had the same id, and has left
	rejection := s.watchForRejection(ctx)
	_, err := s.runChild(ctx, run.WorkflowHandoff, run.PartHandoff, start)
	rejected := rejection()
	if rejected == nil || s.halted != nil {
		return err
	}
	retryUntilHalted(ctx, s.runner, func() (activities.None, error) {
		return executeLocal(ctx, activities.RetireHandoff, activities.Target{Run: s.in.Run})
	})
	s.TakeBackResult()
	s.takeRejection(rejected.Reason)
	return nil
}

// watchForRejection returns a function that ends the watch, and gives the rejection, if the user has sent one.
// The child clears it from the controls once it has acted on it.
func (s supervision) watchForRejection(ctx workflow.Context) func() *control.Decision {
	var rejection *control.Decision
	over := false
	workflow.Go(ctx, func(ctx workflow.Context) {
		await(ctx, func() bool { return over || s.Decision != nil && !s.Decision.Approved })
		if !over {
			rejection = s.Decision
		}
	})
	return func() *control.Decision {
		over = true
		return rejection
	}
}
