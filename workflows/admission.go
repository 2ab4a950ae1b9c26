package workflows

import (
	"errors"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// A call needs a run that is neither paused nor ending, a seat that is not excluded, and room in the budget.
// Any of these can change during a wait, so they are checked before the call is prepared, again as it is
// dispatched, and for as long as its agent has not started.

// errHeldBack means that a call was prepared, and may not be dispatched now.
var errHeldBack = errors.New("the call was held back")

// guardsDispatch is false in the replay of a run whose release checked a call only before it was prepared.
func guardsDispatch(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "guard-dispatch", workflow.DefaultVersion, 1) == 1
}

// mayStart holds new work back while the run is paused, and reports false if it is ending.
func (c *runner) mayStart(ctx workflow.Context) bool {
	await(ctx, func() bool { return !c.Paused || c.halted != nil })
	return c.halted == nil
}

// admit waits until the errand's next call may be made, and reports false if it is not to be made at all.
func (c *runner) admit(ctx workflow.Context, e *callRequest) bool {
	seat := e.seat.Name
	if e.reason == agent.AfterMissingQuotes { // there is an answer already, so this is not worth asking for money
		return c.mayStart(ctx) && c.budgetObstacle(ctx) == "" && !c.excluded(seat)
	}
	if !c.afford(ctx, seat) {
		return false
	}
	if !c.excluded(seat) {
		return true
	}
	return e.call.Kind == run.KindOpinion && !guardsDispatch(ctx)
}

// afford is mayStart that also waits for room in the budget, unless the seat is excluded.
func (c *runner) afford(ctx workflow.Context, seat string) bool {
	for c.mayStart(ctx) && c.Budget.Set() {
		obstacle := c.budgetObstacle(ctx)
		if obstacle == "" || c.excluded(seat) {
			break
		}
		c.waitFor(ctx, control.Wait{For: run.ForBudget, Worker: seat, Obstacle: control.Obstacle{Detail: obstacle}})
	}
	return c.halted == nil
}

// budgetObstacle says why the budget allows no further call, if it does not.
func (c *runner) budgetObstacle(ctx workflow.Context) string {
	if !c.Budget.Set() {
		return ""
	}
	if !c.isRoot() {
		c.post(ctx, control.Change{}) // to learn what the others have spent
	}
	return c.Budget.Obstacle()
}

// barred reports whether the seat is excluded, or the budget allows no call.
func (c *runner) barred(seat string) bool {
	return c.excluded(seat) || c.Budget.Obstacle() != ""
}

// heldBack is the last check before a dispatch. It waits for nobody.
func (c *runner) heldBack(ctx workflow.Context, seat string) bool {
	if !c.isRoot() && guardsDispatch(ctx) {
		c.post(ctx, control.Change{}) // the root's latest bulletin may still be on its way
	}
	held := c.halted != nil || c.Paused || c.barred(seat)
	return held && guardsDispatch(ctx)
}

// dispatched is what came of a dispatch.
type dispatched struct {
	launched bool
	// withdrawn means that the call was told not to start.
	withdrawn bool
	// failure is the error of a dispatch that was not tried again, since the call is no longer admitted.
	failure error
}

// dispatch starts the call's agent. Nothing else does.
func (c *runner) dispatch(ctx workflow.Context, e *callRequest, call agent.Call) (dispatched, error) {
	seat := e.seat.Name
	if c.heldBack(ctx, seat) {
		return dispatched{}, errHeldBack
	}
	var result dispatched
	var last error
	_, err := retryAfterResume(ctx, c, seat, func() (struct{}, error) {
		for last != nil && c.heldBack(ctx, seat) {
			if !c.admit(ctx, e) {
				result.failure = last
				return struct{}{}, nil
			}
		}
		withdrawn := c.withdrawIfBarred(ctx, call)
		result.launched, last = execute(ctx, activities.Dispatch, summaryOf(call), call)
		result.withdrawn = withdrawn() || result.withdrawn
		return struct{}{}, last
	})
	return result, err
}

// withdrawIfBarred watches over a call that waits for a checkout, a host or a place under max_calls.
// The function that it returns ends the watch, and reports whether the call was withdrawn.
func (c *runner) withdrawIfBarred(ctx workflow.Context, call agent.Call) func() bool {
	var over, withdrawing, withdrawn bool
	workflow.Go(ctx, func(ctx workflow.Context) {
		await(ctx, func() bool { return over || c.barred(call.Key.Worker) })
		if over || !guardsDispatch(ctx) {
			return
		}
		withdrawing = true
		var err error
		withdrawn, err = execute(ctx, activities.Withdraw, summaryOf(call), call)
		if err != nil {
			workflow.GetLogger(ctx).Warn("a call could not be withdrawn", "call", call.Key.String(), "error", err)
		}
		withdrawing = false
	})
	return func() bool {
		over = true
		await(ctx, func() bool { return !withdrawing })
		return withdrawn
	}
}

// whyWithdrawn gives a call that was withdrawn its code and its message.
func (c *runner) whyWithdrawn(seat string) (run.ErrorCode, string) {
	if c.excluded(seat) {
		return run.CodeCancelled, "it was withdrawn before it began, since its seat was left out"
	}
	return run.CodeOverBudget, "it was withdrawn before it began, since the budget allowed no further call"
}
