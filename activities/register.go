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

// The names under which the activities appear in histories and in the Web UI.
const (
	NameClaim      = "claim"
	NameIntake     = "intake"
	NameCheckpoint = "checkpoint"
	NameDispatch   = "dispatch"
	NameWithdraw   = "withdraw"
	NameAwait      = "await"
	NameAudit      = "audit"
	NameCollect    = "collect"
	NameReproduce  = "reproduce"
	NameStop       = "stop"
	NameRelease    = "release"
	NameSetup      = "setup"
	NameSurvey     = "survey"
	NameCheck      = "check"
	NameCommit     = "commit"
	NameMerge      = "merge"
	NameBranch     = "branch"
	NamePropose    = "propose"
	NameProbe      = "probe"
	NameDescribe   = "describe"
	NamePush       = "push"
	NameOpenPull   = "open-pull-request"
	NamePost       = "post"
	NameBind       = "bind"

	NameIdentifyOnHost = "identify-on-host"
	NameMinuteOnHost   = "minute-on-host"

	NameDocket   = "docket"
	NameCluster  = "cluster"
	NameIdentify = "identify"
	NameFreeze   = "freeze"
	NamePublish  = "publish"
	NameReport   = "report"
	NameAmend    = "amend"
	NameMinute   = "minute"
	NameArchive  = "archive"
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
	register(r, NameClaim, attended(a, a.Claim))
	register(r, NameIntake, hosted(a, void(a.Intake)))
	register(r, NameCheckpoint, attended(a, void(a.Checkpoint)))
	register(r, NameDispatch, hosted(a, a.Dispatch))
	register(r, NameWithdraw, attended(a, a.Withdraw))
	register(r, NameAwait, hosted(a, a.Await))
	register(r, NameAudit, hosted(a, a.Audit))
	register(r, NameCollect, hosted(a, a.Collect))
	register(r, NameReproduce, hosted(a, a.Reproduce))
	register(r, NameStop, attended(a, void(a.Stop)))
	register(r, NameRelease, attended(a, a.Release))
	register(r, NameSetup, hosted(a, a.Setup))
	register(r, NameSurvey, hosted(a, a.Survey))
	register(r, NameCheck, hosted(a, a.Check))
	register(r, NameCommit, hosted(a, a.Commit))
	register(r, NameMerge, hosted(a, a.Merge))
	register(r, NameBranch, hosted(a, void(a.Branch)))
	register(r, NameIdentifyOnHost, hosted(a, a.IdentifyOnHost))
	register(r, NameMinuteOnHost, hosted(a, a.MinuteOnHost))
	register(r, NamePropose, attended(a, a.Propose))
	register(r, NameBind, attended(a, a.Bind))
	register(r, NameProbe, attended(a, a.Probe))
	register(r, NameDescribe, attended(a, void(a.Describe)))
	register(r, NamePush, attended(a, void(a.Push)))
	register(r, NameOpenPull, attended(a, a.OpenPull))
	register(r, NamePost, attended(a, a.Post))

	register(r, NameDocket, local(a, a.Docket))
	register(r, NameCluster, local(a, a.Cluster))
	register(r, NameIdentify, visiting(a, a.Identify))
	register(r, NameFreeze, local(a, a.Freeze))
	register(r, NameAmend, local(a, a.Amend))
	register(r, NameMinute, visiting(a, a.Minute))
	register(r, NameArchive, local(a, a.Archive))
	register(r, NamePublish, local(a, void(a.Publish)))
	register(r, NameReport, local(a, void(a.Report)))
}

type function[Argument, Result any] = func(context.Context, Argument) (Result, error)

func register[Argument, Result any](r Registry, name string, do function[Argument, Result]) {
	r.RegisterActivityWithOptions(bounded(name, do), activity.RegisterOptions{Name: name})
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

// attended heartbeats while an activity runs, and makes its errors final. A cancelled
// context means that this worker is going away, not the run: the next worker tries again.
func attended[Argument, Result any](a *Activities, do function[Argument, Result]) function[Argument, Result] {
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
