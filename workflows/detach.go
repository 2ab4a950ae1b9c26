package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// Building stages can take days, so a workflow continues as new in the middle of that phase, and its children go on.
// Temporal tells the new history nothing of them. So it fetches a child's result once the child says that it ends.

const (
	// buildingEvents keeps each history of a long build quick to replay.
	buildingEvents = 1500
	// eventsPerChild is more than a new history spends on taking up one child. If that alone made it long, by the number
	// of the children or the size of the controls, it would continue as new for ever.
	eventsPerChild = 50
	// A child that has not yet heard of the new history ends without a word, as does one that is terminated.
	// The second look finds the former, and the later ones the latter.
	secondLook, laterLooks = 2 * time.Second, 5 * time.Minute
	// A child that is ending, or that could not be looked at, is looked at sooner.
	quickestLook = 50 * time.Millisecond
)

// errDetached means that a child goes on, and its parent is about to continue as new.
var errDetached = errors.New("the child goes on in the next history")

// mayDetach reports whether the children of this phase may outlive the history. A root of an earlier release would not
// end them if this workflow were terminated.
func (r *runner) mayDetach(ctx workflow.Context) bool {
	return r.Phase == run.PhaseImplementation && keepsHistoryShort(ctx) && !r.asksBySignal()
}

// detachWhenDue has the phase let go of its children once the history is long.
func (r *runner) detachWhenDue(ctx workflow.Context) {
	info := workflow.GetInfo(ctx)
	hasGrown := func() bool {
		return len(r.Children) > 0 && info.GetCurrentHistoryLength() > eventsPerChild*len(r.Children)
	}
	await(ctx, func() bool { return r.mayDetach(ctx) && hasGrown() && r.historyIsLong(ctx) })
	r.detaching = r.halted == nil && r.nextInput().Fits()
}

// awaitDetached waits for the end of a child that an earlier history has started.
func (r *runner) awaitDetached(ctx workflow.Context, part string) (state.Status, error) {
	child := r.linkTo(ctx, run.WorkflowID(r.in.Run, part))
	if !child.detached { // the workflow has let go of it, and then could not continue as new
		child.detached = true
		child.controls = nil
		r.changes++
	}
	r.cancelOnHalt(func() { workflow.RequestCancelExternalWorkflow(ctx, child.id, "") })
	ending := func() bool { return child.left || child.unreachable || r.halted != nil }
	quickLooks := 0
	for pause := secondLook; !r.detaching; pause = laterLooks {
		wasEnding, hadLeft := ending(), child.left
		result, err := executeLocalAs(ctx, activities.ChildResult, part, activities.Child{Run: r.in.Run, Part: part})
		switch {
		case result.Status != nil:
			return *result.Status, nil
		case result.Failure != "":
			return state.Status{}, errors.New(result.Failure)
		case wasEnding || err != nil:
			pause = doubled(quickestLook, quickLooks, laterLooks)
			quickLooks++
		}
		sleep(ctx, pause, part+" goes on", func() bool {
			return r.detaching || ending() != wasEnding || child.left != hadLeft
		})
		if child.left != hadLeft {
			quickLooks = 0
		}
	}
	return state.Status{}, errDetached
}
