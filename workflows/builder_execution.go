package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// writingRequest is a request whose seat works in its build checkout.
func (b builder) writingRequest(seat run.Seat, kind run.Kind) *callRequest {
	req := newRequest(seat, kind)
	req.restore = func(ctx workflow.Context) {
		step := b.step("setup", req.seat.Name)
		step.Keep = true
		// The agent can work without a set-up. The checks cannot, and they report its failure.
		_, _ = execute(ctx, activities.Setup, b.summary(), step)
	}
	return req
}

// attemptWork is one attempt of the executor's. Each after the first continues its conversation, for the given reason.
func (b builder) attemptWork(ctx workflow.Context, again agent.ResumeReason) (req *callRequest, answered bool) {
	req = b.writingRequest(b.executor(), run.KindExecute)
	b.Build.Attempts++
	if b.Build.Attempts > 1 {
		req.reason = again
	}
	answered = b.askAlone(ctx, req)
	b.Build.LastWork = &req.call
	b.Build.Violation = nil
	if req.code == run.CodeViolation {
		b.Build.Violation = &req.call
	}
	return req, answered
}

// makeCommit commits the work in a seat's checkout, and reports false if the run was halted first.
func (b builder) makeCommit(ctx workflow.Context, seat string, call *run.CallKey) (activities.Committed, bool) {
	return retryUntilHalted(ctx, b.runner, func() (activities.Committed, error) {
		request := activities.CommitRequest{Step: b.step("commit", seat), Approval: b.Approval, Call: call}
		return execute(ctx, activities.Commit, b.summary(), request)
	})
}

// commit takes in a call's work, or else the user's, if there was any.
func (b builder) commit(ctx workflow.Context, call *run.CallKey) activities.Committed {
	result, done := b.makeCommit(ctx, b.executor().Name, call)
	b.Build.Restored = text.Union(b.Build.Restored, result.Restored)
	if !done || result.Commit == "" {
		return result
	}
	replaced := b.Build.Head()
	b.Build.MoveTo(result.Commit)
	b.Build.HandEdits = append(b.Build.HandEdits, result.HandEdits...)
	b.branch(ctx, result.Commit, replaced)
	return result
}

func (b builder) executor() run.Seat { return b.in.Seats.In(run.Executor)[0] }

func (b builder) fail(reason string) {
	b.Build.GaveUp = true
	b.Build.Reason = reason
	b.next = run.PhaseClosed
}

// stoppedEarly is the reason of work that its run's end has cut off.
const stoppedEarly = "the run was stopped before it was done"

// failExecution is fail for an attempt that gave nothing. An executor that was left out or stopped is not to blame.
func (b builder) failExecution(reason string) {
	switch executor := b.executor().Name; {
	case slices.Contains(b.LeftOut, executor):
		reason = "its executor, " + executor + ", was left out"
	case b.halted != nil:
		reason = stoppedEarly
	}
	b.fail(reason)
}
