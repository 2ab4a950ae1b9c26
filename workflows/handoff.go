package workflows

import (
	"errors"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// Handoff turns verified stages into a pull request. Nothing leaves the machine before the user approves.
func Handoff(ctx workflow.Context, in Input) (Status, error) {
	h := handoff{builder{newRunner(in)}}
	h.recallFinal()
	return h.conduct(ctx, run.WorkflowHandoff, []phase{
		{run.PhaseIntake, h.intake},
		{run.PhaseAssembly, h.collect},
		{run.PhaseApproval, h.seekApproval},
		{run.PhasePublication, h.publish},
	})
}

type handoff struct{ builder }

func (h handoff) collect(ctx workflow.Context) error {
	if h.Build.Commit == "" {
		if h.Build.Commit, _ = h.merge(ctx, plan.Tips(h.Stages, h.in.Policy.Group)); h.halted != nil {
			return nil
		}
	}
	collected, err := execute(ctx, activities.TryMerge, "against the base", h.step("probe", ""))
	if err != nil || !h.branch(ctx, collected.Commit, h.Build.Commit) {
		return err
	}
	h.Build.Base, h.Result, h.Parcel.Conflicts = collected.Base, collected.Commit, collected.Conflicts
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
	h.flush(ctx) // the text is drafted from the record
	if _, err := retryAfterResume(ctx, h.runner, "", func() (struct{}, error) {
		return execute(ctx, activities.Describe, "title and body", activities.Target{Run: h.in.Run})
	}); err != nil {
		return err
	}
	h.Parcel.Drafted = true
	h.changed()
	h.waitFor(ctx, control.Wait{For: run.ForApproval})
	decision := h.Decision
	if decision == nil { // a wait can end for other reasons than a yes
		if h.halted == nil && needsExplicitApproval(ctx) {
			h.next = run.PhaseApproval
		}
		return nil
	}
	notice := control.Change{}
	if decision.Option != "" && needsExplicitApproval(ctx) {
		notice = refused(ctx, run.SignalApprove, "it names an option of a plan, and what waits is a push")
		h.next = run.PhaseApproval
	}
	notice.Decided = true
	h.post(ctx, notice)
	if !decision.Approved {
		return errors.New("the handoff was rejected: " + decision.Reason)
	}
	return nil
}

func needsExplicitApproval(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "explicit-push-approval", workflow.DefaultVersion, 1) == 1
}

func (h handoff) publish(ctx workflow.Context) error {
	target := activities.Target{Run: h.in.Run}
	if !h.mayStart(ctx) {
		return nil
	}
	if _, h.Parcel.Pushed = insist(ctx, h.builder, func() (struct{}, error) {
		return execute(ctx, activities.Push, "the branch", activities.BranchRequest{Target: target, Commit: h.Result})
	}); !h.Parcel.Pushed {
		return nil
	}
	h.changed()
	opened, _ := insist(ctx, h.builder, func() (activities.Opened, error) {
		return execute(ctx, activities.OpenPull, "through gh", target)
	})
	h.Parcel.URL, h.Parcel.Left = opened.URL, opened.Left
	return nil
}
