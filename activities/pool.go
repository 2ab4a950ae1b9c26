package activities

import (
	"context"
	"errors"

	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/pool/hosting"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

// Claim finds a run its host. Temporal offers it to the pool's workers until one takes it.
func (a *Activities) Claim(ctx context.Context, in pool.ClaimRequest) (pool.Placement, error) {
	if a.Pool == nil {
		return pool.Placement{}, errors.New("this worker is in no pool")
	}
	defer a.countAsIdle()()
	return a.Pool.Claim(ctx, in)
}

// onHost is withHeartbeat for an activity that needs the run's code or agents, which on a pool only its host has.
func onHost[Argument, Result any](a *Activities, do function[Argument, Result]) function[Argument, Result] {
	return withHeartbeat(a, afterPoolStep(a, (*hosting.Host).Enter, do))
}

// withMirror is local for an activity that reads the run's commits. A pool gets one only from a workflow that an
// earlier release left in the middle of it, and then on whichever worker has that workflow.
func withMirror[Argument, Result any](a *Activities, do function[Argument, Result]) function[Argument, Result] {
	return local(a, afterPoolStep(a, (*hosting.Host).UseMirror, do))
}

// afterPoolStep runs prepare before the activity, if this worker is in a pool.
func afterPoolStep[Argument, Result any](
	a *Activities, prepare func(*hosting.Host, context.Context, string) error, do function[Argument, Result],
) function[Argument, Result] {
	return func(ctx context.Context, argument Argument) (result Result, err error) {
		if a.Pool != nil {
			if err := prepare(a.Pool, ctx, runOf(ctx)); err != nil {
				return result, err
			}
		}
		return do(ctx, argument)
	}
}

// hostID marks this machine's jobs. It is empty outside a pool.
func (a *Activities) hostID() string {
	if a.Pool == nil {
		return ""
	}
	return a.Pool.Queue
}

// wait returns when a job has ended, and at once if it is another host's.
func (a *Activities) wait(ctx context.Context, job proc.Folder, tick func()) (proc.Exit, error) {
	if job.Foreign(a.hostID()) {
		return job.Abandon()
	}
	return job.Wait(ctx, a.Executable, tick)
}

// admit lets new work begin, unless the host is draining.
func (a *Activities) admit(ctx context.Context, folder store.Folder) error {
	if a.Pool == nil || !a.Pool.Draining() {
		return nil
	}
	defer a.countAsIdle()()
	return a.Pool.Hold(ctx, folder)
}

// countAsIdle keeps an activity from counting as under way, so that it does not hold up a drain.
func (a *Activities) countAsIdle() (resume func()) {
	a.working.Add(-1)
	return func() { a.working.Add(1) }
}
