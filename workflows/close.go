package workflows

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

func (r *runner) watchForHalt(cancellable, ctx workflow.Context) {
	workflow.Go(ctx, func(ctx workflow.Context) {
		cancellable.Done().Receive(ctx, nil)
		r.halt(ctx, run.Cancelled, "")
	})
	limit := r.in.Policy.Deadline
	if limit == 0 || !r.isRoot() {
		return
	}
	if r.Deadline.IsZero() {
		r.Deadline = now(ctx).Add(limit)
	}
	workflow.Go(ctx, func(ctx workflow.Context) {
		sleep(ctx, r.Deadline.Sub(now(ctx)), "deadline", func() bool { return false })
		r.halt(ctx, run.Failed, fmt.Sprintf("its deadline of %s has passed", limit))
	})
}

type halt struct {
	outcome run.State
	why     string
}

// halt ends the run early. The first reason stands, and a run that is closing already is left to close.
func (r *runner) halt(ctx workflow.Context, outcome run.State, why string) {
	if r.halted != nil || r.Phase == run.PhaseClosed {
		return
	}
	r.halted = &halt{outcome, why}
	for _, cancel := range r.cancelChildren {
		cancel()
	}
	if !r.isRoot() {
		return // its siblings' agents must go on
	}
	target := activities.Target{Run: r.in.Run, Lent: r.LentCheckouts()}
	r.NoteLent(target.Lent)
	r.inBackground(ctx, func(ctx workflow.Context) {
		if _, err := execute(ctx, activities.Stop, "end every agent", target); err != nil {
			r.Remarks = append(r.Remarks, "Agents may still be running: "+cause(err)+".")
		}
	})
}

func (r *runner) close(ctx workflow.Context) (state.Status, error) {
	end := halt{outcome: run.Incomplete}
	if r.halted != nil {
		end = *r.halted
	} else if r.Complete() {
		end.outcome = run.Done
	}
	r.Phase = run.PhaseClosed
	r.decideGate()
	await(ctx, func() bool { return r.background == 0 })
	if !r.isRoot() {
		return r.closeChild(ctx, end)
	}
	released, err := execute(ctx, activities.Release, "drop the snapshot's ref", activities.Target{Run: r.in.Run})
	if err != nil {
		r.Remarks = append(r.Remarks, "Cleaning up failed: "+cause(err)+".")
	}
	if released.External.Path != "" {
		r.External = released.External
	}
	r.lastRecordFollows = keepsHistoryShort(ctx)
	r.awaitQuiet(ctx)
	if r.halted != nil && r.Reopened != nil && !keepsWhatIsSettled(ctx) {
		r.Reopened = nil
	}
	r.Close(end.outcome, end.why, now(ctx))
	r.updateWebUI(ctx)
	if err := r.writeLast(ctx, activities.Report); err != nil {
		return r.status(), err
	}
	r.tellStarter(ctx, r.stateToPublish())
	switch r.Outcome {
	case run.Cancelled:
		return r.status(), temporal.NewCanceledError()
	case run.Failed:
		return r.status(), errors.New(end.why)
	default:
		return r.status(), nil
	}
}

// keepsWhatIsSettled is false in the replay of a run whose further votes could undo what it had settled, by being cut
// off or by lowering the severity of a proven finding.
func keepsWhatIsSettled(ctx workflow.Context) bool {
	return hasOlderChange(ctx, "keep-what-is-settled")
}

// closeChild ends a child. How it ended is a value for its parent, which decides what that means for the run.
func (r *runner) closeChild(ctx workflow.Context, end halt) (state.Status, error) {
	if stage := r.Build.Stage; stage != "" {
		// If this fails, the checkouts are freed when the run ends.
		target := activities.Target{Run: r.in.Run, Stage: stage}
		_, _ = execute(ctx, activities.Release, "the checkouts of "+stage, target)
	}
	if r.asksBySignal() || r.in.Link.Detached {
		r.changeControls(ctx, control.Change{Leaves: true})
	}
	r.lastRecordFollows = keepsHistoryShort(ctx)
	r.awaitQuiet(ctx)
	r.Close(end.outcome, end.why, now(ctx))
	last := activities.Publish
	if keepsHistoryShort(ctx) {
		last = activities.PublishPhase(run.PhaseClosed)
	}
	err := r.writeLast(ctx, last)
	return r.shortStatus(), err
}
