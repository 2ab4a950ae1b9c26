package client

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

const (
	// cancelTimeout is how long the workflow gets to stop its agents and close the run.
	cancelTimeout = 20 * time.Second
	// sweepTimeout is how long the daemon gets to close a run whose workflow was terminated.
	sweepTimeout = 8 * time.Second
	// forceTimeout bounds each step that is taken without the workflow.
	forceTimeout = 5 * time.Second
)

// Cancel ends the run, and returns once its agents are gone. It asks the workflow first.
// If that is stuck, it has the daemon close the run, and if the daemon does not answer either, it does so itself.
// Of a run that has ended, it cancels only a pending question.
func (r *Run) Cancel(ctx context.Context) (*record.Record, error) {
	current, err := r.Recent()
	if err == nil && current.Idle() {
		return current, r.Unarchive(current)
	}
	if err == nil && current.State.Closed() {
		return r.cancelQuestion(ctx)
	}
	current, err = r.askToCancel(ctx)
	switch {
	case err == nil:
		return current, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, errNoWorker):
		return nil, fault.New("run %s is marked as cancelled, and no worker has closed it", r.ID).
			Next("it closes when a `synod worker --pool %s` runs", r.Spec.Pool.Name)
	default:
		return r.cancelByForce(ctx)
	}
}

// errNoWorker means that a pool has nobody to carry a cancellation out.
var errNoWorker = errors.New("the pool has no worker")

func (r *Run) askToCancel(ctx context.Context) (*record.Record, error) {
	timeout := cancelTimeout
	if r.Spec.Pool != nil { // its host may be gone, and another has to take over first
		timeout += min(r.Spec.Pool.Timeout, requestTimeout)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	if err := r.connect(ctx); err != nil {
		return nil, err
	}
	defer r.keepAlive(ctx)()
	err := r.temporal.CancelWorkflow(ctx, r.ID, "")
	if err != nil && !isNotFound(err) {
		return nil, err
	}
	if r.PoolHasNoWorker(ctx) {
		return nil, errNoWorker
	}
	if err := r.checkStuck(ctx); err != nil {
		return nil, err
	}
	return r.poll(ctx, (*record.Record).Idle)
}

func (r *Run) cancelByForce(ctx context.Context) (*record.Record, error) {
	// Empty files need no block, so this works on a full disk too. Each supervisor ends its agent when it sees the second.
	for _, name := range []string{store.AbandonedFile, store.StopFile} {
		if err := os.WriteFile(r.Path(name), nil, store.FileMode); err != nil {
			return nil, err
		}
	}
	if r.terminate(ctx) {
		sweeping, cancel := context.WithTimeout(ctx, sweepTimeout)
		defer cancel()
		current, err := r.AwaitClose(sweeping)
		if err == nil {
			return current, nil
		}
	}
	r.awaitJobs(ctx)
	if err := r.closeAlone(ctx); err != nil {
		const unclosed = "run %s is cancelled and its agents are told to stop, but its record is not closed yet: %w"
		return nil, fault.New(unclosed, r.ID, err).
			Next("the daemon closes it once it works again; see `synod server status`")
	}
	return r.Record()
}

// terminate reports whether the workflow has ended, after which the daemon closes the run.
func (r *Run) terminate(ctx context.Context) bool {
	if r.temporal == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, forceTimeout)
	defer cancel()
	err := r.temporal.TerminateWorkflow(ctx, r.ID, "", run.CancelledByForce)
	return err == nil || isNotFound(err)
}

// awaitJobs gives the supervisors time to end their processes.
func (r *Run) awaitJobs(ctx context.Context) {
	entries, _ := os.ReadDir(r.Path(store.JobsDir)) // a run that made no call has none
	running := func(entry os.DirEntry) bool {
		job := proc.Folder(r.Path(store.JobsDir, entry.Name()))
		return job.Launched() && !job.Ended()
	}
	ctx, cancel := context.WithTimeout(ctx, forceTimeout)
	defer cancel()
	for ctx.Err() == nil && slices.ContainsFunc(entries, running) {
		time.Sleep(pollEvery)
	}
}

// closeAlone writes the run's last record. The open marker stays, so that the daemon frees the rest when it is back.
func (r *Run) closeAlone(ctx context.Context) error {
	progress, err := r.Progress()
	if err != nil {
		return err
	}
	if progress.Outcome == "" {
		progress.Close(run.Cancelled, run.CancelledByForce, time.Now().UTC())
	}
	ctx, cancel := context.WithTimeout(ctx, forceTimeout)
	defer cancel()
	if err := r.republish(ctx, progress); err != nil {
		return err
	}
	return r.ForgetShell()
}
