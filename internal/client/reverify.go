package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

// Reverify runs another round of votes, or makes proofs. A finding may be named by the start of its id.
// A run that has ended starts again from its folder.
func (r *Run) Reverify(ctx context.Context, request control.Reverify) error {
	current, err := r.Record()
	if err != nil {
		return err
	}
	request.Findings = slices.Clone(request.Findings)
	for i, prefix := range request.Findings {
		if matching := current.FindingsLike(prefix); len(matching) == 1 {
			request.Findings[i] = matching[0].ID
		}
	}
	if err := send(ctx, r, run.SignalReverify, request); !errors.Is(err, errClosed) {
		return err
	}
	return r.changeClosed(ctx, run.SignalReverify, request, func(progress *state.Progress) error {
		if err := r.awaitReopening(ctx); err != nil {
			return err
		}
		recorder.ChargeAsks(r.Folder, progress)
		progress.Reopen(request)
		if !r.input(progress).Fits() {
			return fault.Usage("run %s has too many findings and votes to be opened again", r.ID).
				Next("start a new run on a part of the code, with --path")
		}
		return r.launch(ctx, progress, func(ctx context.Context) error {
			if err := r.forgetStop(); err != nil {
				return err
			}
			_, err := recorder.Update(ctx, r.Folder, "", progress)
			return err
		})
	})
}

func (r *Run) errNotVoted(request control.Reverify) error {
	lacking := "votes to add to"
	if request.Prove {
		lacking = "settled findings to prove"
	}
	return fault.Usage("run %s ended before its votes were over, so it has no %s", r.ID, lacking).
		Next("start it again: %s", r.Spec.Command)
}

// awaitReopening returns once a run that has ended can be given another workflow.
func (r *Run) awaitReopening(ctx context.Context) error {
	if r.Spec.Pool == nil && !store.Exists(r.Spec.Repository.Root) {
		return fault.Usage("the run's repository, %s, is gone", r.Spec.Repository.Root).
			Next("put it back there, or start a new run")
	}
	current, err := r.Recent()
	if err != nil {
		return err
	}
	if err := checkNotAsking(current); err != nil {
		return err
	}
	return r.awaitExecution(ctx)
}

// forgetStop removes what a cancel or a deadline has left, which would end every new call at once.
func (r *Run) forgetStop() error {
	return errors.Join(store.Remove(r.Path(store.StopFile)), store.Remove(r.Path(store.AbandonedFile)))
}

// awaitExecution waits out the moment between a run's last record and the end of its workflow.
func (r *Run) awaitExecution(ctx context.Context) error {
	if err := r.connect(ctx); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for ; ; time.Sleep(pollEvery) {
		described, err := r.temporal.DescribeWorkflowExecution(bounded, r.ID, "")
		if isNotFound(err) {
			return nil // its history is past retention
		}
		if err != nil {
			return r.explain(ctx, "reopen the run", err)
		}
		if described.GetWorkflowExecutionInfo().GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
			return nil
		}
	}
}
