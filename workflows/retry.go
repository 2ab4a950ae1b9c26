package workflows

import (
	"errors"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// lostTries bounds how often a step is tried, without asking, because its process or its checkout has vanished.
const lostTries = 3

func failedWith(err error, kind string) bool {
	application, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && application.Type() == kind
}

// retryAfterResume waits for the user to fix what made a step fail, such as a full disk, and then does the step again,
// so that nothing paid for is lost. After a halt the step gets one last try, for the same reason.
// A failure of the network is first tried again on a timer.
func retryAfterResume[Result any](
	ctx workflow.Context, r *runner, seat string, step func() (Result, error),
) (Result, error) {
	var timer retryTimer
	for {
		result, err := step()
		if err != nil && !r.excluded(seat) && timer.pauseAfter(ctx, r, seat, err) {
			continue
		}
		if err == nil || !r.waitsAfter(err, seat) {
			return result, err
		}
		timer = retryTimer{}
		markWaitForFix(ctx)
		r.waitFor(ctx, control.Wait{For: run.ForSetup, Worker: seat, Obstacle: control.Obstacle{Detail: cause(err)}})
	}
}

// waitsAfter reports whether a failure is worth waiting for the user. A call that was lost is simply made again.
func (r *runner) waitsAfter(err error, seat string) bool {
	nobodyThere := r.in.Policy.Unattended && r.def.impatient
	return !nobodyThere && r.halted == nil && !r.excluded(seat) && !failedWith(err, activities.ErrorLost)
}

// retryUntilHalted is retryAfterResume for a step that a build cannot go without, and that must not run after a halt,
// such as a push. It reports whether the step was done.
func retryUntilHalted[Result any](ctx workflow.Context, r *runner, step func() (Result, error)) (Result, bool) {
	var timer retryTimer
	for {
		result, err := step()
		if err == nil {
			return result, true
		}
		paused := timer.pauseAfter(ctx, r, "", err)
		if !paused && r.halted == nil {
			timer = retryTimer{}
			r.waitFor(ctx, control.Wait{For: run.ForSetup, Obstacle: control.Obstacle{Detail: cause(err)}})
		}
		if r.halted != nil {
			return result, false
		}
	}
}

// retryIfLost repeats a step that a reboot, or the loss of its checkout, has cut off.
func retryIfLost[Result any](step func() (Result, error)) (result Result, err error) {
	for range lostTries {
		result, err = step()
		if !failedWith(err, activities.ErrorLost) {
			break
		}
	}
	return result, err
}
