package activities

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/internal/text"
)

// The names under which the activities appear in histories and in the Web UI.
const (
	NameIntake     = "intake"
	NameCheckpoint = "checkpoint"
	NameDispatch   = "dispatch"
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
	register(r, NameIntake, attended(void(a.Intake)))
	register(r, NameCheckpoint, attended(void(a.Checkpoint)))
	register(r, NameDispatch, attended(a.Dispatch))
	register(r, NameAwait, attended(a.Await))
	register(r, NameAudit, attended(a.Audit))
	register(r, NameCollect, attended(a.Collect))
	register(r, NameReproduce, attended(a.Reproduce))
	register(r, NameStop, attended(void(a.Stop)))
	register(r, NameRelease, attended(a.Release))
	register(r, NameSetup, attended(a.Setup))
	register(r, NameSurvey, attended(a.Survey))
	register(r, NameCheck, attended(a.Check))
	register(r, NameCommit, attended(a.Commit))
	register(r, NameMerge, attended(a.Merge))
	register(r, NameBranch, attended(void(a.Branch)))
	register(r, NamePropose, attended(void(a.Propose)))
	register(r, NameBind, attended(a.Bind))
	register(r, NameProbe, attended(a.Probe))
	register(r, NameDescribe, attended(void(a.Describe)))
	register(r, NamePush, attended(void(a.Push)))
	register(r, NameOpenPull, attended(a.OpenPull))
	register(r, NamePost, attended(a.Post))

	register(r, NameDocket, a.Docket)
	register(r, NameCluster, a.Cluster)
	register(r, NameIdentify, a.Identify)
	register(r, NameFreeze, a.Freeze)
	register(r, NameAmend, a.Amend)
	register(r, NameMinute, a.Minute)
	register(r, NameArchive, a.Archive)
	register(r, NamePublish, void(a.Publish))
	register(r, NameReport, void(a.Report))
}

type function[Argument, Result any] = func(context.Context, Argument) (Result, error)

func register[Argument, Result any](r Registry, name string, do function[Argument, Result]) {
	r.RegisterActivityWithOptions(do, activity.RegisterOptions{Name: name})
}

func void[Argument any](do func(context.Context, Argument) error) function[Argument, struct{}] {
	return func(ctx context.Context, argument Argument) (struct{}, error) { return struct{}{}, do(ctx, argument) }
}

// attended heartbeats while an activity runs, and makes its errors final. A cancelled
// context means that this worker is going away, not the run: the next worker tries again.
func attended[Argument, Result any](do function[Argument, Result]) function[Argument, Result] {
	const maxMessage = 2000
	return func(ctx context.Context, argument Argument) (result Result, err error) {
		beating, stop := context.WithCancel(ctx)
		defer stop()
		go heartbeat(beating)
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
			return result, temporal.NewNonRetryableApplicationError(text.Clip(err.Error(), maxMessage), "Failed", nil)
		}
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
