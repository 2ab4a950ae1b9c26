package workflows

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// Handoff turns verified stages into a pull request. Nothing leaves the machine before the user approves.
func Handoff(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	r.recallFinal()
	h := handoff{r, builder{runner: r}}
	return r.run(ctx, definition{
		name: run.WorkflowHandoff,
		phases: []phase{
			{run.PhaseIntake, r.intake},
			{run.PhaseAssembly, h.collect},
			{run.PhaseApproval, h.seekApproval},
			{run.PhasePublication, h.publish},
		},
		checkInput:  h.checkInput,
		obligations: gate.OfHandoff,
	})
}

type handoff struct {
	*runner
	builder builder
}

func (h handoff) checkInput() error {
	if h.Build.Commit != "" {
		return nil
	}
	if len(h.in.Policy.Group) == 0 {
		return errors.New("it names neither a commit nor stages to hand off")
	}
	for _, id := range h.in.Policy.Group {
		node := plan.Find(h.Stages, id)
		if node == nil || node.Commit == "" {
			return fmt.Errorf("it has no commit for the stage %q, which is to be handed off", id)
		}
	}
	return nil
}

func (h handoff) collect(ctx workflow.Context) error {
	if h.Build.Commit == "" {
		h.Build.Commit, _ = h.builder.merge(ctx, plan.Tips(h.Stages, h.in.Policy.Group))
		if h.halted != nil {
			return nil
		}
	}
	collected, err := execute(ctx, activities.TryMerge, "against the base", h.builder.step("probe", ""))
	if err != nil || !h.builder.branch(ctx, collected.Commit, h.Build.Commit) {
		return err
	}
	h.Build.Base = collected.Base
	h.Result = collected.Commit
	h.Parcel.Conflicts = collected.Conflicts
	if collected.Verified || !h.isRoot() { // a ship has just verified it
		h.Final = build.Judgement{Commit: h.Build.Commit, Gate: run.GatePassed}
		return nil
	}
	from := state.StartPoint{Approval: h.Approval, Stages: h.Stages, Base: collected.Base, Commit: collected.Commit}
	passed, err := h.verifyResult(ctx, from)
	if !passed {
		h.next = run.PhaseClosed
	}
	return err
}

// seekApproval waits even in an unattended run: that approves a plan, not a push.
func (h handoff) seekApproval(ctx workflow.Context) error {
	cleared, err := h.clearsBase(ctx)
	if !cleared {
		return err
	}
	h.flush(ctx) // the text is drafted from the record
	_, err = retryAfterResume(ctx, h.runner, "", func() (activities.None, error) {
		return execute(ctx, activities.Describe, "title and body", activities.Target{Run: h.in.Run})
	})
	if err != nil {
		return err
	}
	h.Parcel.Drafted = true
	h.changed()
	if h.in.Policy.PushApproved {
		return nil
	}
	h.waitFor(ctx, control.Wait{For: run.ForApproval})
	decision := h.Decision
	if decision == nil { // a wait can end for other reasons than a yes
		if h.halted == nil && needsExplicitApproval(ctx) {
			h.next = run.PhaseApproval
		}
		return nil
	}
	change := control.Change{}
	if decision.Option != "" && needsExplicitApproval(ctx) {
		change = refused(ctx, run.SignalApprove, "it names an option of a plan, and what waits is a push")
		h.next = run.PhaseApproval
	}
	change.Decided = true
	h.changeControls(ctx, change)
	if !decision.Approved {
		return errors.New("the handoff was rejected: " + decision.Reason)
	}
	return nil
}

func needsExplicitApproval(ctx workflow.Context) bool {
	return hasOlderChange(ctx, "explicit-push-approval")
}

func (h handoff) publish(ctx workflow.Context) error {
	target := activities.Target{Run: h.in.Run}
	if !h.mayStart(ctx) {
		return nil
	}
	if h.in.Type == run.TypeRevise {
		return h.publishRevision(ctx)
	}
	pushed, err := h.pushIfClear(ctx, func() error {
		_, err := execute(ctx, activities.Push, "the branch", activities.BranchRequest{Target: target, Commit: h.Result})
		return err
	})
	if !pushed {
		return err
	}
	h.Parcel.Pushed = true
	h.changed()
	opened, _ := retryUntilHalted(ctx, h.runner, func() (activities.Opened, error) {
		return execute(ctx, activities.OpenPull, "on the forge", target)
	})
	h.Parcel.URL = opened.URL
	h.Parcel.Left = opened.Left
	return nil
}
