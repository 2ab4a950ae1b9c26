package workflows

import (
	"cmp"
	"errors"
	"slices"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/text"
)

// runChild runs a child workflow, and waits for its end even if this run is halted.
// While stages are built it may instead fail with errDetached, and is then called again in the next history.
func (r *runner) runChild(ctx workflow.Context, name, part string, start *state.Progress) (state.Status, error) {
	var status state.Status
	var err error
	if slices.Contains(r.Detached, part) {
		status, err = r.awaitDetached(ctx, part)
	} else {
		r.trackChild(ctx, part)
		status, err = r.executeChild(ctx, name, part, start)
	}
	if errors.Is(err, errDetached) {
		r.Detached = text.Union(r.Detached, []string{part})
		return status, err
	}
	defer r.forgetChild(ctx, part)
	if _, neverRan := errors.AsType[notStarted](err); neverRan {
		return status, err
	}
	if err != nil {
		r.cleanUpAfter(ctx, part, start.Build.Stage)
		return status, err
	}
	r.Parcel.Merge = cmp.Or(status.Merge, r.Parcel.Merge) // a handoff's trial counts towards its parent's gate
	r.ChildCalls += status.Counts.Calls
	r.Partial = r.Partial || status.State == run.Incomplete
	if !status.State.Settled() {
		return status, errors.New(cmp.Or(status.Failure, part+" was cancelled"))
	}
	return status, nil
}

func (r *runner) executeChild(
	ctx workflow.Context, name, part string, start *state.Progress,
) (status state.Status, err error) {
	in := r.in
	in.Part = part
	in.Progress = start
	in.Indexed = false
	if keepsHistoryShort(ctx) {
		r.passControls(&in)
	}
	options := workflow.ChildWorkflowOptions{
		WorkflowID: run.WorkflowID(r.in.Run, part), TaskQueue: r.in.TaskQueue, WaitForCancellation: true, StaticSummary: part,
	}
	if r.mayDetach(ctx) {
		options.ParentClosePolicy = enums.PARENT_CLOSE_POLICY_ABANDON
	}
	childCtx, cancel := workflow.WithCancel(workflow.WithChildOptions(ctx, options))
	child := workflow.ExecuteChildWorkflow(childCtx, name, in)
	if err := child.GetChildWorkflowExecution().Get(ctx, nil); err != nil {
		return status, notStarted{err}
	}
	if in.Link.Informed {
		r.linkInformed(ctx, options.WorkflowID, start.Desk)
	}
	r.cancelOnHalt(cancel)
	if r.mayDetach(ctx) {
		await(ctx, func() bool { return child.IsReady() || r.detaching })
		if !child.IsReady() {
			return status, errDetached
		}
	}
	err = child.Get(ctx, &status)
	return status, err
}

func (r *runner) cancelOnHalt(cancel func()) {
	r.cancelChildren = append(r.cancelChildren, cancel)
	if r.halted != nil {
		cancel()
	}
}

// notStarted is the error of a child that has left nothing behind.
type notStarted struct{ error }

func (e notStarted) Unwrap() error { return e.error }

// cleanUpAfter ends the processes, the workflows and the waits that a terminated child has left behind.
func (r *runner) cleanUpAfter(ctx workflow.Context, part, stage string) {
	if keepsHistoryShort(ctx) {
		if _, err := executeLocal(ctx, activities.EndChildren, activities.Child{Run: r.in.Run, Part: part}); err != nil {
			r.AddNote("Agents or workflows of %s may still be running: %s.", part, cause(err))
		}
	}
	ofOthers := func(w control.Wait) bool { return w.Stage != stage }
	r.changeControls(ctx, control.Change{Closes: slices.DeleteFunc(slices.Clone(r.Waits), ofOthers)})
}

// A child workflow counts as working until it has told the root which waits keep it idle.

// tracksChildren is false for a workflow that a release began whose children did not say when they were idle.
func tracksChildren(ctx workflow.Context) bool {
	return hasOlderChange(ctx, "track-children")
}

// trackChild counts a child among this workflow's.
func (r *runner) trackChild(ctx workflow.Context, part string) {
	if tracksChildren(ctx) {
		r.Children = append(r.Children, part)
		r.changed()
	}
}

// forgetChild follows a child's end.
func (r *runner) forgetChild(ctx workflow.Context, part string) {
	if !tracksChildren(ctx) {
		return
	}
	isPart := func(other string) bool { return other == part }
	forget := func() {
		r.Children = slices.DeleteFunc(r.Children, isPart)
		r.changed()
	}
	if keepsHistoryShort(ctx) {
		r.Detached = slices.DeleteFunc(r.Detached, isPart)
		r.unlink(run.WorkflowID(r.in.Run, part))
	}
	if keepsHistoryShort(ctx) && len(r.Waits) == 0 {
		forget()
		return
	}
	r.inBackground(ctx, func(ctx workflow.Context) {
		// Its successor starts meanwhile, so that the run does not seem to wait between the two.
		r.changed()
		r.flush(ctx)
		forget()
	})
}

// idleOnceOpen spares a child a second change, if the waits that it opens will keep it idle.
func (r *runner) idleOnceOpen(opening []control.Wait) *control.Idle {
	waits := r.idleOn(opening...)
	if r.in.Link.Parent == "" || len(waits) == 0 {
		return nil
	}
	return &control.Idle{Part: r.in.Part, Waits: waits}
}

// idleOn lists the waits that keep this workflow and its children idle. It is empty if any of them has work.
// Those that are opening count as open.
func (r *runner) idleOn(opening ...control.Wait) []control.Wait {
	ended := func(wait control.Wait) bool { return !r.IsOpen(wait) && !slices.ContainsFunc(opening, wait.Same) }
	if r.Working > 0 {
		return nil
	}
	var all []control.Wait
	for _, waits := range r.blocked {
		open := slices.DeleteFunc(slices.Clone(*waits), ended)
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
