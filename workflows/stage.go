package workflows

import (
	"errors"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// Stage is the build loop: an executor writes, synod commits and checks, others verify, and what fails goes back.
// It runs as a child of Implement.
func Stage(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	s := stage{r, builder{runner: r}}
	return r.run(ctx, definition{
		name:  run.WorkflowStage,
		roles: []run.Role{run.Executor},
		phases: s.builder.withAcceptanceTests(s.builder.writeTests, []phase{
			{run.PhaseMerge, s.mergeDependencies},
			{run.PhaseExecution, s.unlessHeld(s.execute)},
			{run.PhaseChecks, s.unlessHeld(s.builder.check)},
			{run.PhaseVerification, s.unlessHeld(s.verify)},
			{run.PhaseVerdict, s.unlessHeld(s.decide)},
		}),
		checkInput:  s.checkInput,
		obligations: gate.OfStage,
	})
}

type stage struct {
	*runner
	builder builder
}

func (s stage) checkInput() error {
	if s.Phase == run.PhaseMerge && s.Build.Commit == "" && len(s.Build.Parents) == 0 {
		return errors.New("it names no commit from which the stage starts")
	}
	return nil
}

// mergeDependencies is skipped by a stage that is run again, whose work so far is judged first.
func (s stage) mergeDependencies(ctx workflow.Context) error {
	if s.Build.Commit == "" {
		s.Build.Base, _ = s.builder.merge(ctx, s.Build.Parents)
		s.takeKept(ctx)
	} else if s.builder.branch(ctx, s.Build.Commit, "") {
		s.next = run.PhaseChecks
	}
	return nil
}

// verify costs nothing while a check fails, or a rejection stands.
func (s stage) verify(ctx workflow.Context) error {
	if s.builder.backForProof() || !s.builder.needsVerifiers() || len(s.Build.Reviews) > 0 {
		return nil
	}
	repeated := s.builder.repeatRejection("")
	if !repeated {
		s.builder.review(ctx)
		s.builder.keepRejection("")
	}
	return nil
}

func (s stage) decide(ctx workflow.Context) error {
	standing := s.builder.standing()
	switch {
	case len(s.Build.Reviews) == 0 && s.builder.needsVerifiers():
		s.builder.fail("no verifier gave a usable answer")
	case s.builder.whyUndecidable() != "": // another attempt of the executor's would not help
		s.Build.Reason = s.builder.whyUndecidable()
	case standing.Verified():
		s.Build.Reason = ""
	case standing.Proved && needsUser(standing):
		s.builder.referToUser(ctx, standing.Uncheckable)
	case s.Build.Stuck:
		s.builder.fail(standing.Shortfall() + "; the last attempt changed nothing")
	case standing.Unopposed(): // there is no check, which the executor cannot change
		s.builder.fail(standing.Shortfall())
	default:
		s.sendBack(standing.Shortfall())
	}
	return nil
}

func (s stage) sendBack(reason string) {
	if s.Build.Attempts >= s.in.Policy.Tries {
		s.builder.fail(reason)
		return
	}
	s.Build.Reason = reason
	s.next = run.PhaseExecution
}

// unlessHeld gives the user the executor's build checkout instead of running a phase, if they have asked for it.
func (s stage) unlessHeld(do func(workflow.Context) error) func(workflow.Context) error {
	return func(ctx workflow.Context) error {
		held := func() bool { return slices.Contains(s.Held, s.Build.Stage) }
		await(ctx, func() bool { return !s.Paused || held() || s.halted != nil })
		if !held() {
			return do(ctx)
		}
		s.next = s.Phase
		// A set-up that fails is no reason to keep the user out: they may be coming to fix it.
		place, ready := retryUntilHalted(ctx, s.runner, func() (control.Obstacle, error) {
			return execute(ctx, activities.Setup, s.builder.summary(), s.builder.step("setup", s.builder.executor().Name))
		})
		if !ready {
			return nil
		}
		s.waitFor(ctx, control.Wait{For: run.ForEdits, Obstacle: control.Obstacle{Dir: place.Dir}})
		if s.builder.commit(ctx, nil).Commit != "" {
			s.next = run.PhaseChecks
		}
		return nil
	}
}

func (s stage) execute(ctx workflow.Context) error {
	if !s.builder.setUp(ctx, s.builder.executor().Name) {
		s.next = s.Phase
		return nil
	}
	req, answered := s.builder.attemptWork(ctx, agent.AfterFeedback)
	if !answered && s.Build.Violation == nil {
		s.withdrawMessages()
	}
	switch {
	case s.Build.Violation != nil:
		s.sendBack("the executor changed what it had no right to")
	case !answered:
		s.builder.failExecution("the executor gave no usable answer")
	default:
		s.takeWork(ctx, req.call)
	}
	return nil
}

// takeWork commits an attempt. One that changed nothing is the last, unless its files were all left out.
func (s stage) takeWork(ctx workflow.Context, call run.CallKey) {
	committed := s.builder.commit(ctx, &call)
	if committed.Commit != "" {
		s.Build.Executions = append(s.Build.Executions, call)
		return
	}
	retry := committed.AllLeftOut && hasOlderChange(ctx, "retry-left-out")
	switch {
	case s.Build.Commit != "": // a waiver may have come meanwhile, so the commit gets its verdict all the same
		s.Build.Stuck = !retry
	case retry:
		s.sendBack("nothing that the executor changed could be committed")
	default:
		s.builder.failExecution("the executor changed nothing")
	}
}
