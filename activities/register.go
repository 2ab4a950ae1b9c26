package activities

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/internal/pool/hosting"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// The types of the errors with which activities fail.
const (
	// ErrorLost means that a process or a checkout has vanished, and the step has to be done anew.
	ErrorLost = "Lost"
	// ErrorMoved means that another host of the pool has to do the step.
	ErrorMoved = "Moved"
	// ErrorFull means that a disk has no room.
	ErrorFull   = "Full"
	errorFailed = "Failed"
	maxMessage  = 2000
)

var errLost = errors.New("lost")

// HeartbeatTimeout is how long the work of a dead worker lies still.
const HeartbeatTimeout = 6 * time.Second

// HeartbeatInterval is how often a living worker says so.
const HeartbeatInterval = time.Second

// Registry is a worker, or a test's stand-in for one.
type Registry interface {
	RegisterActivityWithOptions(activity any, options activity.RegisterOptions)
}

// Register adds every activity under its name.
func (a *Activities) Register(r Registry) {
	register(r, Claim, withHeartbeat(a, a.Claim))
	register(r, Intake, onHost(a, void(a.Intake)))
	register(r, Checkpoint, withHeartbeat(a, void(a.Checkpoint)))
	register(r, Dispatch, onHost(a, a.Dispatch))
	register(r, Withdraw, withHeartbeat(a, a.Withdraw))
	register(r, Await, onHost(a, a.Await))
	register(r, CheckWrites, onHost(a, a.CheckWrites))
	register(r, Collect, onHost(a, a.Collect))
	register(r, Reproduce, onHost(a, a.Reproduce))
	register(r, Stop, withHeartbeat(a, void(a.Stop)))
	register(r, Release, withHeartbeat(a, a.Release))
	register(r, Setup, onHost(a, a.Setup))
	register(r, ListChecks, onHost(a, a.ListChecks))
	register(r, Check, onHost(a, a.Check))
	register(r, Commit, onHost(a, a.Commit))
	register(r, Merge, onHost(a, a.Merge))
	register(r, Branch, onHost(a, void(a.Branch)))
	register(r, IdentifyOnHost, onHost(a, a.IdentifyOnHost))
	register(r, RecordTurnOnHost, onHost(a, a.RecordTurnOnHost))
	register(r, Propose, withHeartbeat(a, a.Propose))
	register(r, ApprovePlan, withHeartbeat(a, a.ApprovePlan))
	register(r, TryMerge, withHeartbeat(a, a.TryMerge))
	register(r, Describe, withHeartbeat(a, void(a.Describe)))
	register(r, Push, withHeartbeat(a, void(a.Push)))
	register(r, OpenPull, withHeartbeat(a, a.OpenPull))
	register(r, PostReview, withHeartbeat(a, a.PostReview))

	registerLocal(r, WriteCallInput, local(a, a.WriteCallInput))
	registerLocal(r, Group, local(a, a.Group))
	registerLocal(r, Identify, withMirror(a, a.Identify))
	registerLocal(r, StoreState, local(a, a.StoreState))
	registerLocal(r, Amend, local(a, a.Amend))
	registerLocal(r, RecordTurn, withMirror(a, a.RecordTurn))
	registerLocal(r, Archive, local(a, a.Archive))
	registerLocal(r, Publish, local(a, void(a.Publish)))
	registerLocal(r, Report, local(a, void(a.Report)))
}

type function[Argument, Result any] = func(context.Context, Argument) (Result, error)

func register[Argument, Result any](r Registry, handle Activity[Argument, Result], do function[Argument, Result]) {
	r.RegisterActivityWithOptions(bounded(handle.Name(), do), activity.RegisterOptions{Name: handle.Name()})
}

func registerLocal[Argument, Result any](r Registry, handle Local[Argument, Result], do function[Argument, Result]) {
	register(r, Activity[Argument, Result](handle), do)
}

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

func void[Argument any](do func(context.Context, Argument) error) function[Argument, struct{}] {
	return func(ctx context.Context, argument Argument) (struct{}, error) { return struct{}{}, do(ctx, argument) }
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
			if bug := recover(); bug != nil { // or it would be retried for ever
				err = temporal.NewNonRetryableApplicationError("a bug in synod: "+text.Clip(fmt.Sprint(bug, "\n", string(debug.Stack())), maxMessage), "Panic", nil)
			}
		}()
		switch result, err = do(ctx, argument); {
		case err == nil:
			return result, nil
		case ctx.Err() != nil:
			return result, temporal.NewApplicationError("the worker detached", "Detached")
		default:
			return result, a.final(ctx, err)
		}
	}
}

// local is for the activities that run inside a workflow's task. One that has timed out is tried again.
func local[Argument, Result any](a *Activities, do function[Argument, Result]) function[Argument, Result] {
	return func(ctx context.Context, argument Argument) (Result, error) {
		result, err := do(ctx, argument)
		if err != nil && ctx.Err() == nil {
			err = a.final(ctx, err)
		}
		return result, err
	}
}

// final is an error as the history keeps it: of a type that the workflow can act on, short, and with no secret.
func (a *Activities) final(ctx context.Context, err error) error {
	message, kind := text.Clip(a.Home.Run(runOf(ctx)).Secrets().Text(err.Error()), maxMessage), errorFailed
	switch _, declined := errors.AsType[hosting.Declined](err); {
	case declined:
		return temporal.NewApplicationErrorWithOptions(message, errorDeclined, temporal.ApplicationErrorOptions{Category: temporal.ApplicationErrorCategoryBenign})
	case errors.Is(err, hosting.ErrMoved):
		kind = ErrorMoved
	case errors.Is(err, errLost):
		kind = ErrorLost
	case store.Full(err):
		kind = ErrorFull
	}
	return temporal.NewNonRetryableApplicationError(message, kind, nil)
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
