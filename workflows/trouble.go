package workflows

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

const (
	// lostTries bounds how often a step is done anew, unasked, because its process or checkout has vanished.
	lostTries = 3
	// roomProbe is how long a run waits before it tries a full disk again.
	roomProbe = 2 * time.Second
)

func failedWith(err error, kind string) bool {
	application, ok := errors.AsType[*temporal.ApplicationError](err)
	return ok && application.Type() == kind
}

// mends is false in the replay of a run that met trouble under a release which gave up instead.
func mends(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "wait-for-mending", workflow.DefaultVersion, 1) == 1
}

// retryAfterResume has the user mend what made a step fail, such as a full disk or a repository that is gone, and then does
// the same step again, so that nothing paid for is lost. It gives up in an analysis that waits for nobody.
func retryAfterResume[Result any](ctx workflow.Context, c *runner, seat string, step func() (Result, error)) (Result, error) {
	for {
		result, err := step()
		alone := c.in.Policy.Unattended && c.loop == run.WorkflowDeliberate
		if err == nil || alone || c.halted != nil || failedWith(err, activities.ErrorLost) || c.excluded(seat) || !mends(ctx) {
			return result, err
		}
		c.waitFor(ctx, control.Wait{For: run.ForSetup, Worker: seat, Obstacle: control.Obstacle{Detail: cause(err)}})
	}
}

// retryIfLost repeats a step that a reboot, or the loss of its checkout, has cut off.
func retryIfLost[Result any](step func() (Result, error)) (result Result, err error) {
	for range lostTries {
		if result, err = step(); !failedWith(err, activities.ErrorLost) {
			break
		}
	}
	return result, err
}

// write runs one of the activities that store the state. Nobody could be told of a full disk, so it just waits for room.
func (c *runner) write(ctx workflow.Context, name activities.Local[activities.State, activities.None]) error {
	for {
		_, err := locally(ctx, name, c.state())
		if !failedWith(err, activities.ErrorFull) {
			return err
		}
		sleep(ctx, roomProbe, "the disk is full", func() bool { return false })
	}
}
