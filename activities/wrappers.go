package activities

import (
	"context"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/internal/run"
)

// HeartbeatTimeout is how long it takes until the activities of a dead worker are tried again.
const HeartbeatTimeout = 6 * time.Second

// HeartbeatInterval is how often a running activity sends a heartbeat.
const HeartbeatInterval = time.Second

// bounded fails an activity whose result no history can keep. Temporal would try a local one again for ever.
func bounded[Argument, Result any](name string, do function[Argument, Result]) function[Argument, Result] {
	return func(ctx context.Context, argument Argument) (Result, error) {
		result, err := do(ctx, argument)
		if err != nil || run.Size(result) <= run.MaxPayload {
			return result, err
		}
		var none Result
		message := fmt.Sprintf("the result of the step %q is larger than the %d KB that a history keeps of one step",
			name, run.MaxPayload>>10)
		return none, temporal.NewNonRetryableApplicationError(message, errorFailed, nil)
	}
}

// void adapts an activity that has no result.
func void[Argument any](do func(context.Context, Argument) error) function[Argument, None] {
	return func(ctx context.Context, argument Argument) (None, error) { return None{}, do(ctx, argument) }
}

// withHeartbeat heartbeats while an activity runs, and makes its errors final. A cancelled
// context means that this worker is going away, not the run: the next worker tries again.
func withHeartbeat[Argument, Result any](a *Activities, do function[Argument, Result]) function[Argument, Result] {
	return func(ctx context.Context, argument Argument) (result Result, err error) {
		beating, stop := context.WithCancel(ctx)
		defer stop()
		go heartbeat(beating)
		a.working.Add(1)
		defer a.working.Add(-1)
		defer func() {
			if bug := recover(); bug != nil {
				err = panicError(bug)
			}
		}()
		result, err = do(ctx, argument)
		switch {
		case err == nil:
			return result, nil
		case ctx.Err() != nil:
			return result, temporal.NewApplicationError("the worker detached", errorDetached)
		default:
			return result, historyError(err, a.secretsOf(ctx))
		}
	}
}

// local is for the activities that run inside a workflow's task. One that has timed out is tried again.
func local[Argument, Result any](a *Activities, do function[Argument, Result]) function[Argument, Result] {
	return func(ctx context.Context, argument Argument) (Result, error) {
		result, err := do(ctx, argument)
		if err != nil && ctx.Err() == nil {
			err = historyError(err, a.secretsOf(ctx))
		}
		return result, err
	}
}

func heartbeat(ctx context.Context) {
	ticker := time.NewTicker(HeartbeatInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			activity.RecordHeartbeat(context.WithoutCancel(ctx))
		}
	}
}
