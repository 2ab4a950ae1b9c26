package workflows

import (
	"cmp"
	"errors"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// runChild runs a child workflow, and waits for its end even if this run is halted.
func (r *runner) runChild(ctx workflow.Context, name, part string, start *state.Progress) (state.Status, error) {
	ended := r.trackChild(ctx, part)
	defer ended()
	in := r.in
	in.Part = part
	in.Progress = start
	in.Indexed = false
	childCtx, cancel := workflow.WithCancel(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: r.in.Run + "-" + part, TaskQueue: r.in.TaskQueue, WaitForCancellation: true, StaticSummary: part,
	}))
	var status state.Status
	child := workflow.ExecuteChildWorkflow(childCtx, name, in)
	if err := child.GetChildWorkflowExecution().Get(ctx, nil); err != nil {
		return status, err
	}
	r.cancelChildren = append(r.cancelChildren, cancel)
	if r.halted != nil {
		cancel()
	}
	if err := child.Get(ctx, &status); err != nil {
		// It was terminated, and may have left waits behind.
		ofOthers := func(w control.Wait) bool { return w.Stage != start.Build.Stage }
		r.changeControls(ctx, control.Change{Closes: slices.DeleteFunc(slices.Clone(r.Waits), ofOthers)})
		return status, err
	}
	r.Parcel.Merge = cmp.Or(status.Merge, r.Parcel.Merge) // a handoff's trial counts towards its parent's gate
	r.childCalls += status.Counts.Calls
	r.Partial = r.Partial || status.State == run.Incomplete
	if !status.State.Settled() {
		return status, errors.New(cmp.Or(status.Failure, part+" was cancelled"))
	}
	return status, nil
}

// A child workflow counts as working until it has told the root which waits keep it idle.

// tracksChildren is false for a workflow that a release began whose children did not say when they were idle.
func tracksChildren(ctx workflow.Context) bool {
	return hasChange(ctx, "track-children")
}

// trackChild counts a child among this workflow's until the function that it returns is called.
func (r *runner) trackChild(ctx workflow.Context, part string) (ended func()) {
	if !tracksChildren(ctx) {
		return func() {}
	}
	r.Children = append(r.Children, part)
	r.changed()
	return func() {
		r.inBackground(ctx, func(ctx workflow.Context) {
			// Its successor starts meanwhile, so that the run does not seem to wait between the two.
			r.changed()
			r.flush(ctx)
			r.Children = slices.DeleteFunc(r.Children, func(other string) bool { return other == part })
			r.changed()
		})
	}
}

// idleOn lists the waits that keep this workflow and its children idle. It is empty if any of them has work.
func (r *runner) idleOn() []control.Wait {
	if r.Working > 0 {
		return nil
	}
	var all []control.Wait
	for _, waits := range r.blocked {
		open := slices.DeleteFunc(slices.Clone(*waits), func(wait control.Wait) bool { return !r.IsOpen(wait) })
		if len(open) == 0 {
			return nil
		}
		all = append(all, open...)
	}
	for _, part := range r.Children {
		waits := r.IdleOn(part)
		if len(waits) == 0 {
			return nil
		}
		all = append(all, waits...)
	}
	return all
}

// reportIdleness keeps the root's view of whether this child works up to date.
func (r *runner) reportIdleness(ctx workflow.Context) {
	ending := func() bool { return r.halted != nil || r.Phase == run.PhaseClosed }
	known := func() bool { return slices.EqualFunc(r.idleOn(), r.IdleOn(r.in.Part), control.Wait.Same) }
	for {
		await(ctx, func() bool { return ending() || !known() })
		if ending() || !tracksChildren(ctx) {
			return
		}
		r.background++
		r.changeControls(ctx, control.Change{Idle: &control.Idle{Part: r.in.Part, Waits: r.idleOn()}})
		r.background--
	}
}
