package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
)

func (s stage) execute(ctx workflow.Context) error {
	if !s.setUp(ctx, s.executor().Name) {
		s.next = s.Phase
		return nil
	}
	e, answered := s.work(ctx, agent.AfterFeedback)
	switch {
	case s.Build.Violation != nil:
		s.sendBack("the executor changed what it had no right to")
	case !answered:
		s.fail("the executor gave no usable answer")
	default:
		s.takeWork(ctx, e.call)
	}
	return nil
}

// takeWork commits an attempt. One that changed nothing is the last, unless its files were all left out.
func (s stage) takeWork(ctx workflow.Context, call run.CallKey) {
	committed := s.commit(ctx, &call)
	if committed.Commit != "" {
		s.Build.Executions = append(s.Build.Executions, call)
		return
	}
	retry := committed.AllLeftOut && workflow.GetVersion(ctx, "retry-left-out", workflow.DefaultVersion, 1) == 1
	switch {
	case s.Build.Commit != "": // a waiver may have come meanwhile, so the commit gets its verdict all the same
		s.Build.Stuck = !retry
	case retry:
		s.sendBack("nothing that the executor changed could be committed")
	default:
		s.fail("the executor changed nothing")
	}
}

// work is one attempt of the executor's. Each after the first continues its conversation, for the given reason.
func (s stage) work(ctx workflow.Context, again agent.ResumeReason) (e *callRequest, answered bool) {
	e = &callRequest{seat: s.executor(), subject: activities.CallSubject{Kind: run.KindExecute}}
	e.refit = func(ctx workflow.Context) {
		step := s.step("setup", e.seat.Name)
		step.Keep = true
		_, _ = execute(ctx, activities.Setup, s.about(), step) // the agent can do without, and the checks cannot
	}
	if s.Build.Attempts++; s.Build.Attempts > 1 {
		e.reason = again
	}
	answered = s.alone(ctx, e)
	s.Build.LastWork = &e.call
	if s.Build.Violation = nil; e.code == run.CodeViolation {
		s.Build.Violation = &e.call
	}
	return e, answered
}

// commit takes in a call's work, or else the user's, if there was any.
func (s stage) commit(ctx workflow.Context, call *run.CallKey) activities.Committed {
	result, done := insist(ctx, s.builder, func() (activities.Committed, error) {
		order := activities.CommitRequest{Step: s.step("commit", s.executor().Name), Approval: s.Approval, Call: call}
		return execute(ctx, activities.Commit, s.about(), order)
	})
	if !done || result.Commit == "" {
		return result
	}
	replaced := s.Build.Head()
	s.Build.MoveTo(result.Commit)
	s.Build.HandEdits = append(s.Build.HandEdits, result.HandEdits...)
	s.branch(ctx, result.Commit, replaced)
	return result
}
