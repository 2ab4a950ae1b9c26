package workflows

import (
	"errors"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// dispatched is what came of a dispatch.
type dispatched struct {
	agent.Dispatched
	// withdrawn means that the call was told not to start, and paused that only a pause was against it.
	withdrawn, paused bool
	// failure is the error of a dispatch that was not tried again, since the call is no longer admitted.
	failure error
}

// dispatch starts the call's agent. Nothing else does.
func (r *runner) dispatch(ctx workflow.Context, req *callRequest, call agent.Call) (dispatched, error) {
	seat := req.seat.Name
	if r.heldBack(ctx, seat) {
		return dispatched{}, errHeldBack
	}
	var result dispatched
	var last error
	_, err := retryAfterResume(ctx, r, seat, func() (struct{}, error) {
		for last != nil && r.heldBack(ctx, seat) {
			if !r.admit(ctx, req) {
				result.failure = last
				return struct{}{}, nil
			}
		}
		stopWatching := r.withdrawIfHeldBack(ctx, req, call, &result)
		result.Dispatched, last = r.startIfAdmitted(ctx, req, call)
		stopWatching()
		if errors.Is(last, errHeldBack) && result.withdrawn { // its folder says so now, and can serve no later call
			result.Dispatched, last = r.start(ctx, req, call)
		}
		if errors.Is(last, errHeldBack) {
			return struct{}{}, nil
		}
		return struct{}{}, last
	})
	if errors.Is(last, errHeldBack) {
		return dispatched{}, errHeldBack
	}
	return result, err
}

// startIfAdmitted has the root admit a child's call. If it does not, or gives no answer, the child first catches up
// with the controls and then decides by itself.
func (r *runner) startIfAdmitted(ctx workflow.Context, req *callRequest, call agent.Call) (agent.Dispatched, error) {
	asking := call
	asking.Parent = r.in.Link.Parent
	result, err := r.start(ctx, req, asking)
	switch {
	case failedWith(err, activities.ErrorOrphaned):
		r.halt(ctx, run.Failed, cause(err))
	case failedWith(err, activities.ErrorHeldBack):
		r.changeControls(ctx, control.Change{})
	default:
		return result, err
	}
	if !r.admits(req.seat.Name) {
		return result, errHeldBack
	}
	return r.start(ctx, req, call)
}

// start makes the whole call in one activity, unless the workflow has to act once the agent has come up: it then
// records a milestone, or tells the call what is left of the budget.
func (r *runner) start(ctx workflow.Context, req *callRequest, call agent.Call) (agent.Dispatched, error) {
	if keepsHistoryShort(ctx) && req.milestone == "" && !r.Budget.Set() {
		call.Finish = true
		return execute(ctx, activities.Call, summaryOf(call), call)
	}
	launched, err := execute(ctx, activities.Dispatch, summaryOf(call), call)
	return agent.Dispatched{Launched: launched}, err
}

// withdrawIfHeldBack watches over a call that waits for a checkout, a host or a place under max_calls, and notes in
// result if it withdraws it. The function that it returns ends the watch.
func (r *runner) withdrawIfHeldBack(
	ctx workflow.Context, req *callRequest, call agent.Call, result *dispatched,
) (stop func()) {
	// The calling agent has its request at once, although no process of that call ever starts.
	heedsPause := keepsHistoryShort(ctx) && req.seat.Runner != run.RunnerNative
	var over, withdrawing bool
	workflow.Go(ctx, func(ctx workflow.Context) {
		await(ctx, func() bool { return over || r.forbidden(req.seat.Name) || r.Paused && heedsPause })
		if over || !guardsDispatch(ctx) {
			return
		}
		withdrawing = true
		result.paused = !r.forbidden(req.seat.Name)
		withdrawn, err := execute(ctx, activities.Withdraw, summaryOf(call), call)
		if err != nil {
			workflow.GetLogger(ctx).Warn("a call could not be withdrawn", "call", call.Key.String(), "error", err)
		}
		result.withdrawn = result.withdrawn || withdrawn
		withdrawing = false
	})
	return func() {
		over = true
		await(ctx, func() bool { return !withdrawing })
	}
}

// whyWithdrawn gives a call that was withdrawn its code and its message.
func (r *runner) whyWithdrawn(seat string, paused bool) (run.ErrorCode, string) {
	switch {
	case r.excluded(seat):
		return run.CodeCancelled, "it was withdrawn before it began, since its seat was left out"
	case paused:
		return run.CodeCancelled, "it was withdrawn before it began, since the run was paused"
	default:
		return run.CodeOverBudget, "it was withdrawn before it began, since the budget allowed no further call"
	}
}
