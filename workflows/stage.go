package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
)

// Stage is the build loop: an executor writes, synod commits and checks, others verify, and what fails goes back.
// It runs as a child of Implement.
func Stage(ctx workflow.Context, in Input) (Status, error) {
	s := stage{builder{newConductor(in)}}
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
	} else if s.branch(ctx, s.Build.Commit) {
		s.next = run.PhaseChecks
	}
	return nil
}

func (s stage) execute(ctx workflow.Context) error {
	if !s.setUp(ctx, s.executor().Name) {
		s.next = s.Phase
		return nil
	}
	e, answered := s.work(ctx, run.AfterFeedback)
	switch {
	case s.Build.Violation != nil:
		s.sendBack("the executor changed what it had no right to")
	case !answered:
		s.fail("the executor gave no usable answer")
	case s.commit(ctx, &e.call).Commit != "":
		s.Build.Executions = append(s.Build.Executions, e.call)
	case s.Build.Commit == "":
		s.fail("the executor changed nothing")
	default:
		s.Build.Stuck = true // a waiver may have come meanwhile, so the commit gets its verdict all the same
	}
	return nil
}

// work is one attempt of the executor's. Each after the first continues its conversation, for the given reason.
func (s stage) work(ctx workflow.Context, again run.Sequel) (e *errand, answered bool) {
	e = &errand{seat: s.executor(), matter: activities.Matter{Kind: run.KindExecute}}
	e.refit = func(ctx workflow.Context) {
		site := s.site("setup", e.seat.Name)
		site.Keep = true
		_, _ = execute[run.Obstacle](ctx, activities.NameSetup, s.about(), site) // the agent can do without, and the checks cannot
	}
	if s.Build.Attempts++; s.Build.Attempts > 1 {
		e.sequel = again
	}
	answered = s.alone(ctx, e)
	if s.Build.Violation = nil; e.code == run.CodeViolation {
		s.Build.Violation = &e.call
	}
	return e, answered
}

// commit takes in a call's work, or else the user's, if there was any.
func (s stage) commit(ctx workflow.Context, call *run.CallKey) activities.Committed {
	result, done := insist(ctx, s.builder, func() (activities.Committed, error) {
		order := activities.CommitOrder{Site: s.site("commit", s.executor().Name), Approval: s.Approval, Call: call}
		return execute[activities.Committed](ctx, activities.NameCommit, s.about(), order)
	})
	if !done || result.Commit == "" {
		return result
	}
	s.Build.MoveTo(result.Commit)
	s.Build.HandEdits = append(s.Build.HandEdits, result.HandEdits...)
	s.branch(ctx, result.Commit)
	return result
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

func (s stage) decide(workflow.Context) error {
	standing := s.standing()
	switch {
	case len(s.Build.Reviews) == 0 && s.needsVerifiers():
		s.fail("no verifier gave a usable answer")
	case s.undecidable(): // another attempt of the executor's would not help
		s.Gate, s.Build.Reason = run.GateUndecided, blindVerifiers
	case standing.Verified():
		s.Gate, s.Build.Reason = run.GatePassed, ""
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
	if s.fail(reason); s.Build.Attempts < s.in.Policy.Tries {
		s.Gate, s.next = "", run.PhaseExecution
	}
}

func (s stage) fail(reason string) {
	s.Gate, s.Build.Reason, s.next = run.GateFailed, reason, run.PhaseClosed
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
		place, ready := insist(ctx, s.builder, func() (run.Obstacle, error) {
			return execute[run.Obstacle](ctx, activities.NameSetup, s.about(), s.site("setup", s.executor().Name))
		})
		if !ready {
			return nil
		}
		if s.waitFor(ctx, run.Wait{For: run.ForEdits, Obstacle: run.Obstacle{Dir: place.Dir}}); s.commit(ctx, nil).Commit != "" {
			s.next = run.PhaseChecks
		}
		return nil
	}
}
