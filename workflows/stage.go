package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// Stage is the build loop: an executor writes, synod commits and checks, others verify, and what fails goes back.
// It runs as a child of Implement.
func Stage(ctx workflow.Context, in Input) (Status, error) {
	s := stage{builder{newRunner(in)}}
	return s.conduct(ctx, run.WorkflowStage, []phase{
		{run.PhaseMerge, s.mergeDependencies},
		{run.PhaseExecution, s.unlessHeld(s.execute)},
		{run.PhaseChecks, s.unlessHeld(s.check)},
		{run.PhaseVerification, s.unlessHeld(s.verify)},
		{run.PhaseVerdict, s.unlessHeld(s.decide)},
	})
}

type stage struct{ builder }

func (s stage) executor() run.Seat { return s.in.Seats.In(run.Executor)[0] }

// mergeDependencies is skipped by a stage that is run again, whose work so far is judged first.
func (s stage) mergeDependencies(ctx workflow.Context) error {
	if s.Build.Commit == "" {
		s.Build.Base, _ = s.merge(ctx, s.Build.Parents)
	} else if s.branch(ctx, s.Build.Commit, "") {
		s.next = run.PhaseChecks
	}
	return nil
}

// verify costs nothing while a check fails, or a rejection stands.
func (s stage) verify(ctx workflow.Context) error {
	if !s.needsVerifiers() || len(s.Build.Reviews) > 0 {
		return nil
	}
	repeated := s.repeatRejection("")
	if !repeated {
		s.review(ctx)
		s.keepRejection("")
	}
	return nil
}

func (s stage) decide(ctx workflow.Context) error {
	standing := s.standing()
	switch {
	case len(s.Build.Reviews) == 0 && s.needsVerifiers():
		s.fail("no verifier gave a usable answer")
	case s.whyUndecidable() != "": // another attempt of the executor's would not help
		s.Build.Reason = s.whyUndecidable()
	case standing.Verified():
		s.Build.Reason = ""
	case standing.Proved && needsUser(standing):
		s.referToUser(ctx, standing.Uncheckable)
	case s.Build.Stuck:
		s.fail(standing.Shortfall() + "; the last attempt changed nothing")
	case standing.Unopposed(): // there is no check, which the executor cannot change
		s.fail(standing.Shortfall())
	default:
		s.sendBack(standing.Shortfall())
	}
	return nil
}

func (s stage) sendBack(reason string) {
	if s.Build.Attempts >= s.in.Policy.Tries {
		s.fail(reason)
		return
	}
	s.Build.Reason, s.next = reason, run.PhaseExecution
}

func (s stage) fail(reason string) {
	s.Build.GaveUp, s.Build.Reason, s.next = true, reason, run.PhaseClosed
}

// unlessHeld gives the user the executor's workshop instead of running a phase, if they have asked for it.
func (s stage) unlessHeld(do func(workflow.Context) error) func(workflow.Context) error {
	return func(ctx workflow.Context) error {
		held := func() bool { return slices.Contains(s.Held, s.Build.Stage) }
		await(ctx, func() bool { return !s.Paused || held() || s.halted != nil })
		if !held() {
			return do(ctx)
		}
		s.next = s.Phase
		// A set-up that fails is no reason to keep the user out: they may be coming to mend it.
		place, ready := insist(ctx, s.builder, func() (control.Obstacle, error) {
			return execute(ctx, activities.Setup, s.about(), s.step("setup", s.executor().Name))
		})
		if !ready {
			return nil
		}
		if s.waitFor(ctx, control.Wait{For: run.ForEdits, Obstacle: control.Obstacle{Dir: place.Dir}}); s.commit(ctx, nil).Commit != "" {
			s.next = run.PhaseChecks
		}
		return nil
	}
}
