package workflows

import (
	"errors"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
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
func (c *conductor) mayStart(ctx workflow.Context) bool {
	await(ctx, func() bool { return !c.Paused || c.halted != nil })
	return c.halted == nil
}

// admit waits until the errand's next call may be made, and reports false if it is not to be made at all.
func (c *conductor) admit(ctx workflow.Context, e *errand) bool {
	seat := e.seat.Name
	if e.sequel == run.AfterMissingQuotes { // there is an answer already, so this is not worth asking for money
		return c.mayStart(ctx) && c.budgetObstacle(ctx) == "" && !c.excused(seat)
	}
	if !c.afford(ctx, seat) {
		return false
	}
	if !c.excused(seat) {
		return true
	}
	return e.call.Kind == run.KindOpinion && !guardsDispatch(ctx)
}

// afford is mayStart that also waits for room in the budget, unless the seat is excluded.
func (c *conductor) afford(ctx workflow.Context, seat string) bool {
	for c.mayStart(ctx) && c.Budget.Set() {
		obstacle := c.budgetObstacle(ctx)
		if obstacle == "" || c.excused(seat) {
			break
		}
		c.waitFor(ctx, run.Wait{For: run.ForBudget, Worker: seat, Obstacle: run.Obstacle{Detail: obstacle}})
	}
	return c.halted == nil
}

// budgetObstacle says why the budget allows no further call, if it does not.
func (c *conductor) budgetObstacle(ctx workflow.Context) string {
	if !c.Budget.Set() {
		return ""
	}
	if !c.isRoot() {
		c.post(ctx, run.Notice{}) // to learn what the others have spent
	}
	return c.Budget.Obstacle()
}

// barred reports whether the seat is excluded, or the budget allows no call.
func (c *conductor) barred(seat string) bool {
	return c.excused(seat) || c.Budget.Obstacle() != ""
}

// heldBack is the last check before a dispatch. It waits for nobody.
func (c *conductor) heldBack(ctx workflow.Context, seat string) bool {
	if !c.isRoot() && guardsDispatch(ctx) {
		c.post(ctx, run.Notice{}) // the root's latest bulletin may still be on its way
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
func (c *conductor) dispatch(ctx workflow.Context, e *errand, call run.Call) (dispatched, error) {
	seat := e.seat.Name
	if c.heldBack(ctx, seat) {
		return dispatched{}, errHeldBack
	}
	var result dispatched
	var last error
	_, err := persist(ctx, c, seat, func() (struct{}, error) {
		for last != nil && c.heldBack(ctx, seat) {
			if !c.admit(ctx, e) {
				result.failure = last
				return struct{}{}, nil
			}
		}
		withdrawn := c.withdrawIfBarred(ctx, call)
		result.launched, last = execute[bool](ctx, activities.NameDispatch, summaryOf(call), call)
		result.withdrawn = withdrawn() || result.withdrawn
		return struct{}{}, last
	})
	return result, err
}

// withdrawIfBarred watches over a call that waits for a checkout, a host or a place under max_calls.
// The function that it returns ends the watch, and reports whether the call was withdrawn.
func (c *conductor) withdrawIfBarred(ctx workflow.Context, call run.Call) func() bool {
	var over, withdrawing, withdrawn bool
	workflow.Go(ctx, func(ctx workflow.Context) {
		await(ctx, func() bool { return over || c.barred(call.Key.Worker) })
		if over || !guardsDispatch(ctx) {
			return
		}
		withdrawing = true
		var err error
		withdrawn, err = execute[bool](ctx, activities.NameWithdraw, summaryOf(call), call)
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
func (c *conductor) whyWithdrawn(seat string) (run.ErrorCode, string) {
	if c.excused(seat) {
		return run.CodeCancelled, "it was withdrawn before it began, since its seat was left out"
	}
	return run.CodeOverBudget, "it was withdrawn before it began, since the budget allowed no further call"
}
