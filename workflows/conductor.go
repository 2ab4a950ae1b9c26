package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// maxPlainClaims is the most that a release which did not compress the state would carry into a new history.
const maxPlainClaims = 1500

// supervisedHistory is the number of events after which a supervised run starts a new history, so that it stays quick to replay.
const supervisedHistory = 1500

// phase is one step of a loop. An error fails the run.
type phase struct {
	name run.Phase
	do   func(workflow.Context) error
}

// runner is what every loop has: its state, its inbox, its calls, and its way of ending.
type runner struct {
	in state.Input
	*state.Progress
	publisher
	controlSync

	// next is the phase to go on with; a phase sets it only to leave the usual order.
	next run.Phase
	// halted is set when the run must end early.
	halted *halt
	// background counts the background work that must finish before the workflow does.
	background int
	signals    []workflow.ReceiveChannel
	// blocked has the waits of each coroutine that is in waitFor.
	blocked []*[]control.Wait
	// loop is the workflow's name; childCalls counts the calls of the children that have ended.
	loop           string
	childCalls     int
	cancelChildren []workflow.CancelFunc
}

type halt struct {
	outcome run.State
	why     string
}

func newRunner(in state.Input) *runner {
	c := &runner{in: in, Progress: in.Progress}
	if c.in.Progress = nil; c.Progress == nil {
		c.Progress = state.New(state.StartPoint{})
	}
	return c
}

// conduct takes the run through its phases from wherever it stands, and closes it whatever happens.
func (c *runner) conduct(cancellable workflow.Context, name string, phases []phase) (state.Status, error) {
	// A cancellation must not cut activities short: agents are stopped, and then collected as usual.
	ctx, _ := workflow.NewDisconnectedContext(cancellable)
	ctx, c.loop = c.routeToHost(ctx), name
	if err := c.openInbox(ctx); err != nil {
		return state.Status{}, err
	}
	c.watchForHalt(cancellable, ctx)
	workflow.Go(ctx, c.publishChanges)
	workflow.Go(ctx, c.watchHistory)
	c.openPost(ctx)

	for c.Phase != run.PhaseClosed && c.halted == nil {
		c.runPhase(ctx, phases)
		if c.shouldContinueAsNew(ctx) {
			return state.Status{}, workflow.NewContinueAsNewError(ctx, name, c.nextInput())
		}
	}
	return c.close(ctx)
}

func (c *runner) isRoot() bool { return c.in.Part == "" }

func (c *runner) excluded(seat string) bool { return slices.Contains(c.Excused, seat) }

func (c *runner) runPhase(ctx workflow.Context, phases []phase) {
	i := slices.IndexFunc(phases, func(p phase) bool { return p.name == c.Phase })
	if i < 0 {
		c.halt(ctx, run.Failed, fmt.Sprintf("the run is in a phase, %q, that this synod does not know", c.Phase))
		return
	}
	if c.next = run.PhaseClosed; i+1 < len(phases) {
		c.next = phases[i+1].name
	}
	c.changed()
	if err := phases[i].do(ctx); err != nil {
		c.halt(ctx, run.Failed, cause(err))
	}
	c.Phase = c.next
}

func (c *runner) shouldContinueAsNew(ctx workflow.Context) bool {
	possible := func() bool { return c.Phase != run.PhaseClosed && c.halted == nil }
	info := workflow.GetInfo(ctx)
	long := info.GetContinueAsNewSuggested() || c.loop == run.WorkflowSupervise && info.GetCurrentHistoryLength() > supervisedHistory
	if !possible() || !long || len(c.Claims()) > maxPlainClaims && !keepsLimits(ctx) {
		return false
	}
	c.settle(ctx)
	return possible() && c.nextInput().Fits() // a state that does not fit stays in this history
}

func (c *runner) nextInput() state.Input {
	next := c.in
	next.Progress = c.Progress
	return next
}

// settle waits until nothing is under way, and no message is unread.
func (c *runner) settle(ctx workflow.Context) {
	await(ctx, func() bool {
		unread := slices.ContainsFunc(c.signals, func(ch workflow.ReceiveChannel) bool { return ch.Len() > 0 })
		return c.background == 0 && c.published == c.version && !unread && workflow.AllHandlersFinished(ctx)
	})
}

// inBackground runs work that no phase waits for.
func (c *runner) inBackground(ctx workflow.Context, do func(workflow.Context)) {
	c.background++
	workflow.Go(ctx, func(ctx workflow.Context) {
		do(ctx)
		c.background--
	})
}

func (c *runner) intake(ctx workflow.Context) error {
	if !c.isRoot() {
		return nil
	}
	if _, err := execute(ctx, activities.Intake, c.in.Type, activities.SpecRef{Run: c.in.Run, Spec: c.in.Spec}); err != nil {
		return err
	}
	c.checkpoint(ctx, run.AtIntake, run.Seat{}, run.CallCompleted)
	c.checkpoint(ctx, run.AtRoster, run.Seat{}, run.CallCompleted)
	return nil
}

// checkpoint records a milestone once. If it cannot be written, the work goes on.
func (c *runner) checkpoint(ctx workflow.Context, at run.CheckpointPhase, seat run.Seat, status run.CallStatus) {
	if slices.ContainsFunc(c.Checkpoints, func(k run.Checkpoint) bool { return k.Phase == at && (k.Worker == seat.Name || at == run.AtSynthesis) }) {
		return
	}
	i := len(c.Checkpoints)
	c.Checkpoints = append(c.Checkpoints, run.Checkpoint{Phase: at, Worker: seat.Name, Model: seat.Model, Status: status, At: now(ctx)})
	c.changed()
	c.inBackground(ctx, func(ctx workflow.Context) {
		milestone := activities.Milestone{Run: c.in.Run, Checkpoint: c.Checkpoints[i]}
		if _, err := execute(ctx, activities.Checkpoint, string(at)+" "+seat.Name, milestone); err != nil {
			c.Checkpoints[i].Status = run.CheckpointMissing
			c.changed()
		}
	})
}

func (c *runner) watchForHalt(cancellable, ctx workflow.Context) {
	workflow.Go(ctx, func(ctx workflow.Context) {
		cancellable.Done().Receive(ctx, nil)
		c.halt(ctx, run.Cancelled, "")
	})
	limit := c.in.Policy.Deadline
	if limit == 0 || !c.isRoot() {
		return
	}
	if c.Deadline.IsZero() {
		c.Deadline = now(ctx).Add(limit)
	}
	workflow.Go(ctx, func(ctx workflow.Context) {
		sleep(ctx, c.Deadline.Sub(now(ctx)), "deadline", func() bool { return false })
		c.halt(ctx, run.Failed, fmt.Sprintf("its deadline of %s has passed", limit))
	})
}

// halt ends the run early. The first reason stands, and a run that is closing is past halting.
func (c *runner) halt(ctx workflow.Context, outcome run.State, why string) {
	if c.halted != nil || c.Phase == run.PhaseClosed {
		return
	}
	c.halted = &halt{outcome, why}
	for _, cancel := range c.cancelChildren {
		cancel()
	}
	if !c.isRoot() {
		return // its siblings' agents must go on
	}
	c.inBackground(ctx, func(ctx workflow.Context) {
		if _, err := execute(ctx, activities.Stop, "end every agent", activities.Target{Run: c.in.Run}); err != nil {
			c.Remarks = append(c.Remarks, "Agents may still be running: "+cause(err)+".")
		}
	})
}

func (c *runner) close(ctx workflow.Context) (state.Status, error) {
	end := halt{outcome: run.Incomplete}
	if c.halted != nil {
		end = *c.halted
	} else if c.Complete() {
		end.outcome = run.Done
	}
	c.Phase = run.PhaseClosed
	c.judge()
	await(ctx, func() bool { return c.background == 0 })
	if !c.isRoot() {
		return c.closePart(ctx, end)
	}
	released, err := execute(ctx, activities.Release, "drop the snapshot's ref", activities.Target{Run: c.in.Run})
	if err != nil {
		c.Remarks = append(c.Remarks, "Cleaning up failed: "+cause(err)+".")
	}
	if released.External.Path != "" {
		c.External = released.External
	}
	c.settle(ctx)
	c.Close(end.outcome, end.why, now(ctx))
	c.announce(ctx)
	if err := c.writeLast(ctx, activities.Report); err != nil {
		return c.status(), err
	}
	switch end.outcome {
	case run.Cancelled:
		return c.status(), temporal.NewCanceledError()
	case run.Failed:
		return c.status(), errors.New(end.why)
	default:
		return c.status(), nil
	}
}

// closePart ends a child. How it ended is a value for its parent, which decides what that means for the run.
func (c *runner) closePart(ctx workflow.Context, end halt) (state.Status, error) {
	if stage := c.Build.Stage; stage != "" {
		// A lease that stays ends with the run.
		_, _ = execute(ctx, activities.Release, "the checkouts of "+stage, activities.Target{Run: c.in.Run, Stage: stage})
	}
	c.post(ctx, control.Change{Leaves: true})
	c.settle(ctx)
	c.Close(end.outcome, end.why, now(ctx))
	err := c.writeLast(ctx, activities.Publish)
	return c.shortStatus(), err
}

// delegate runs a loop as a child workflow, and waits for its end even if this run is halted.
func (c *runner) delegate(ctx workflow.Context, loop, part string, start *state.Progress) (state.Status, error) {
	ended := c.trackChild(ctx, part)
	defer ended()
	in := c.in
	in.Part, in.Progress, in.Indexed = part, start, false
	childCtx, cancel := workflow.WithCancel(workflow.WithChildOptions(ctx, workflow.ChildWorkflowOptions{
		WorkflowID: c.in.Run + "-" + part, TaskQueue: c.in.TaskQueue, WaitForCancellation: true, StaticSummary: part,
	}))
	var status state.Status
	child := workflow.ExecuteChildWorkflow(childCtx, loop, in)
	if err := child.GetChildWorkflowExecution().Get(ctx, nil); err != nil {
		return status, err
	}
	if c.cancelChildren = append(c.cancelChildren, cancel); c.halted != nil {
		cancel()
	}
	if err := child.Get(ctx, &status); err != nil {
		// It was terminated, and may have left waits behind.
		c.post(ctx, control.Change{Closes: slices.DeleteFunc(slices.Clone(c.Waits), func(w control.Wait) bool { return w.Stage != start.Build.Stage })})
		return status, err
	}
	c.childCalls += status.Counts.Calls
	c.Partial = c.Partial || status.State == run.Incomplete
	if !status.State.Settled() {
		return status, errors.New(cmp.Or(status.Failure, part+" was cancelled"))
	}
	return status, nil
}
