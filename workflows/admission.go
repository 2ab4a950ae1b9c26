package workflows

import (
	"errors"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// A call needs a run that is neither paused nor ending, a seat that is not excluded, and room in the budget.
// Any of these can change during a wait, so they are checked before the call is prepared, again as it is
// dispatched, and for as long as its agent has not started.

// errHeldBack means that a call was prepared, and may not be dispatched now.
var errHeldBack = errors.New("the call was held back")

// guardsDispatch is false in the replay of a run of the first release, which checked a call only before it was
// prepared.
func guardsDispatch(ctx workflow.Context) bool {
	return hasOlderChange(ctx, "guard-dispatch")
}

// mayStart holds new work back while the run is paused, and reports false if it is ending.
func (r *runner) mayStart(ctx workflow.Context) bool {
	await(ctx, func() bool { return !r.Paused || r.halted != nil })
	return r.halted == nil
}

// admit waits until the request's next call may be made, and reports false if it is not to be made at all.
func (r *runner) admit(ctx workflow.Context, req *callRequest) bool {
	seat := req.seat.Name
	if req.reason == agent.AfterMissingQuotes { // there is an answer already, so this is not worth asking for money
		return r.mayStart(ctx) && r.budgetObstacle(ctx) == "" && !r.excluded(seat)
	}
	if req.optional && (isPast(ctx, req.until) || r.finalBudgetObstacle(ctx) != "") {
		return false
	}
	if !r.awaitBudget(ctx, seat) {
		return false
	}
	if !r.excluded(seat) {
		return true
	}
	return req.call.Kind == run.KindOpinion && !guardsDispatch(ctx)
}

// awaitBudget is mayStart that also waits for room in the budget, unless the seat is excluded.
func (r *runner) awaitBudget(ctx workflow.Context, seat string) bool {
	for r.mayStart(ctx) && r.Budget.Set() {
		obstacle := r.budgetObstacle(ctx)
		if obstacle == "" || r.excluded(seat) {
			break
		}
		r.waitFor(ctx, control.Wait{For: run.ForBudget, Worker: seat, Obstacle: control.Obstacle{Detail: obstacle}})
	}
	return r.halted == nil
}

// budgetObstacle says why the budget allows no further call, if it does not.
func (r *runner) budgetObstacle(ctx workflow.Context) string {
	if !r.Budget.Set() {
		return ""
	}
	if r.asksBySignal() {
		r.changeControls(ctx, control.Change{}) // to learn what the others have spent
	}
	return r.Budget.Obstacle()
}

// finalBudgetObstacle is budgetObstacle in a run where nobody is there to raise the budget.
func (r *runner) finalBudgetObstacle(ctx workflow.Context) string {
	if !r.in.Policy.Unattended {
		return ""
	}
	return r.budgetObstacle(ctx)
}

// forbidden reports whether the seat is excluded, or the budget allows no call.
func (r *runner) forbidden(seat string) bool {
	return r.excluded(seat) || r.Budget.Obstacle() != ""
}

// admits reports whether a seat may be called now, as far as this workflow knows.
func (r *runner) admits(seat string) bool {
	return r.halted == nil && !r.Paused && !r.forbidden(seat)
}

// asksBySignal is true for a child whose parent was begun by a release that did not pass the controls down.
// Any other child has its dispatch ask the root, which leaves nothing in a history.
func (r *runner) asksBySignal() bool { return !r.isRoot() && r.in.Link.Parent == "" }

// heldBack is the last check before a dispatch. It waits for nobody.
func (r *runner) heldBack(ctx workflow.Context, seat string) bool {
	if r.asksBySignal() && guardsDispatch(ctx) {
		r.changeControls(ctx, control.Change{}) // the root's latest snapshot may still be on its way
	}
	return !r.admits(seat) && guardsDispatch(ctx)
}
