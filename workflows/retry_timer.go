package workflows

import (
	"cmp"
	"slices"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// These bound the timed retries of one step. A set-up gets fewer, since it is as likely to be wrong as unlucky.
const (
	setupRetries   = 3
	networkRetries = 5
)

// retryTimer has the pauses before the timed retries of one step. Its zero value is a step that has not failed.
type retryTimer struct {
	retries int
	// firstFailure starts the patience, which so counts the time that the tries take too.
	firstFailure time.Time
}

// pause waits before a step's next try, and reports false if the step has had its timed retries.
func (t *retryTimer) pause(ctx workflow.Context, r *runner, wait control.Wait, most int) bool {
	if r.halted != nil || t.retries >= most || !hasOlderChange(ctx, "timed-retries") {
		return false
	}
	if t.retries == 0 {
		t.firstFailure = now(ctx)
	}
	left := r.in.Policy.Patience - now(ctx).Sub(t.firstFailure)
	if left <= 0 {
		return false
	}
	first := cmp.Or(r.in.Policy.Backoff, time.Second)
	length := doubled(first, 2*t.retries, max(first, maxBackoff))
	t.retries++
	wait.For = run.ForRetry
	wait.Until = now(ctx).Add(min(length, left))
	r.waitFor(ctx, wait)
	await(ctx, func() bool { return !r.Paused || r.stageHeld() || r.halted != nil })
	return true
}

// pauseAfter is pause for a step that has failed with an error. Only one of the network is tried again.
func (t *retryTimer) pauseAfter(ctx workflow.Context, r *runner, seat string, err error) bool {
	wait := control.Wait{Worker: seat, Obstacle: control.Obstacle{Detail: cause(err)}}
	return failedWith(err, activities.ErrorNetwork) && t.pause(ctx, r, wait, networkRetries)
}

// stageHeld reports whether the user has asked for this workflow's checkout.
func (r *runner) stageHeld() bool { return slices.Contains(r.Held, r.Build.Stage) }
