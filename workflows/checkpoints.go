package workflows

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
)

func (r *runner) intake(ctx workflow.Context) error {
	if !r.isRoot() {
		return nil
	}
	if err := r.checkFolder(ctx); err != nil {
		return err
	}
	r.checkpoint(ctx, run.AtIntake, run.Seat{}, run.CallCompleted)
	r.checkpoint(ctx, run.AtRoster, run.Seat{}, run.CallCompleted)
	return nil
}

// checkFolder is a local activity unless the run is on a pool, where it also finds the run its host.
func (r *runner) checkFolder(ctx workflow.Context) (err error) {
	spec := activities.SpecRef{Run: r.in.Run, Spec: r.in.Spec}
	if keepsHistoryShort(ctx) && r.in.HostTimeout == 0 {
		_, err = executeLocalAs(ctx, activities.CheckFolder, r.in.Type, spec)
	} else {
		_, err = execute(ctx, activities.Intake, r.in.Type, spec)
	}
	return err
}

// checkpoint records a milestone once. If it cannot be written, the work goes on.
func (r *runner) checkpoint(ctx workflow.Context, at run.CheckpointPhase, seat run.Seat, status run.CallStatus) {
	same := func(k run.Checkpoint) bool { return k.Phase == at && (k.Worker == seat.Name || at == run.AtSynthesis) }
	if slices.ContainsFunc(r.Checkpoints, same) {
		return
	}
	i := len(r.Checkpoints)
	reached := run.Checkpoint{Phase: at, Worker: seat.Name, Model: seat.Model, Status: status, At: now(ctx)}
	r.Checkpoints = append(r.Checkpoints, reached)
	r.changed()
	r.inBackground(ctx, func(ctx workflow.Context) {
		milestone := activities.Milestone{Run: r.in.Run, Checkpoint: reached}
		if err := writeCheckpoint(ctx, milestone); err != nil {
			r.Checkpoints[i].Status = run.CheckpointMissing
			r.changed()
		}
	})
}

func writeCheckpoint(ctx workflow.Context, milestone activities.Milestone) (err error) {
	summary := fmt.Sprint(milestone.Phase, " ", milestone.Worker)
	switch {
	case keepsHistoryShort(ctx):
		_, err = executeLocalAs(ctx, activities.WriteCheckpointAt(milestone.Phase), summary, milestone)
	case hasChange(ctx, "local-checkpoints"):
		_, err = executeLocal(ctx, activities.WriteCheckpoint, milestone)
	default:
		_, err = execute(ctx, activities.Checkpoint, summary, milestone)
	}
	return err
}
