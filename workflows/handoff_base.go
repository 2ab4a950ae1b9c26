package workflows

import (
	"errors"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
)

// clearsBase tries the result against the base as the remote has it now, and reports whether the handoff may go on.
// If not, it ends the handoff. A base that cannot be fetched is waited for.
func (h handoff) clearsBase(ctx workflow.Context) (bool, error) {
	if !hasOlderChange(ctx, "todays-base") {
		return true, nil
	}
	tried, done := retryUntilHalted(ctx, h.runner, func() (activities.TriedBase, error) {
		step := h.builder.step("base", "")
		step.Commit = h.Result
		request := activities.BaseRequest{Step: step, Approved: h.Phase == run.PhasePublication}
		return execute(ctx, activities.TryBase, "as it is now", request)
	})
	switch {
	case !done:
		return false, nil
	case tried.Sent: // an earlier try has pushed it, and only its answer was lost
		return true, nil
	case tried.Moved != "":
		return false, h.giveWay(tried.Moved)
	case tried.Empty:
		return false, errors.New("there is nothing to hand off, since " + tried.Name + " has all of this work already")
	}
	if known := h.Parcel.Merge; known == nil || known.Base != tried.Base {
		h.tryMerge(ctx, tried)
	}
	if h.halted != nil {
		return false, nil
	}
	h.Parcel.Held = gate.Worst(gate.OfBase(h.Progress)) != run.GatePassed
	if h.Parcel.Held {
		h.next = run.PhaseClosed
	}
	return !h.Parcel.Held, nil
}

// pushIfClear looks at the base before each try of a push, since the approval or a failed try may have waited for days.
func (h handoff) pushIfClear(ctx workflow.Context, push func() error) (pushed bool, err error) {
	cleared := false
	_, done := retryUntilHalted(ctx, h.runner, func() (activities.None, error) {
		cleared, err = h.clearsBase(ctx)
		if !cleared {
			return activities.None{}, nil
		}
		return activities.None{}, push()
	})
	return done && cleared, err
}

// tryMerge runs the checks on the merge, if there is one. The base may have broken the set-up, and no resume would
// fix that, so its failure is a result.
func (h handoff) tryMerge(ctx workflow.Context, tried activities.TriedBase) {
	merge := &tried.Merge
	h.Parcel.Merge = merge
	h.Parcel.Conflicts = merge.Conflicts
	h.changed()
	if merge.Commit == "" {
		return
	}
	checker := builder{runner: h.runner, reportsObstacles: true}
	merge.Checks, merge.Checked = checker.checkAside(ctx, merge.Base, merge.Commit)
	if !merge.Checked {
		merge.Obstacle = h.Build.Reason
	}
}

// giveWay ends a revision whose pull request has changed under it. No later try could push it without force.
func (h handoff) giveWay(why string) error {
	h.Parcel.HeadMoved = true
	return errors.New(why)
}
