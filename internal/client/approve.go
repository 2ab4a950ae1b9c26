package client

import (
	"context"
	"errors"

	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// Approve returns once the approval is recorded, so that the next command finds it.
func (r *Run) Approve(ctx context.Context, approve control.Approve) error {
	before, err := r.Record()
	if err != nil {
		return err
	}
	pushes := before.Handoff != nil && before.Handoff.Drafted
	if pushes && approve.Option != "" {
		return fault.Usage("--option chooses among plans, and what waits in run %s is a push", r.ID).
			Next("read it with `synod report %s`, then approve it with no option", r.ID)
	}
	if pushes || before.Supervision != nil {
		return Send(ctx, r, run.SignalApprove, approve)
	}
	if before.WaitingFor == run.ForApproval {
		edited, _, err := r.Plan()
		if err == nil {
			_, err = plan.Choose(edited, approve.Option)
		}
		if err != nil {
			return fault.Usage("%w", err).Next("correct %s or the --option, and approve again", r.Path(store.PlanFile))
		}
		if err := r.concealEdits(ctx, before.Plan); err != nil {
			return err
		}
	}
	if err := Send(ctx, r, run.SignalApprove, approve); err != nil {
		return err
	}
	after, err := r.poll(ctx, func(now *record.Record) bool {
		// A run that goes on to build does not close at its approval.
		approved := r.Spec.RunType().MakesBranch && now.Plan != nil && now.Plan.Approval != nil
		return now.State.Closed() || now.WaitingFor == run.ForApproval || approved
	})
	if err == nil && after.Plan.Approval == nil {
		return r.refuse(run.SignalApprove, errors.New("the approval could not be recorded"))
	}
	return err
}
