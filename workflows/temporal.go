package workflows

import (
	"errors"
	"slices"
	"strings"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/text"
)

const (
	// noLimit stands in for the timeout that Temporal insists on. Supervisors keep the
	// real deadlines, by a clock that a sleeping laptop does not run down.
	noLimit = 10 * 365 * 24 * time.Hour
	// localTimeout is for work on files, which is tried again if the machine slept through it.
	localTimeout  = 2 * time.Minute
	localAttempts = 3
	maxCause      = 500
)

// execute runs an activity. It is retried only when its worker is lost; its own errors are final.
func execute[Result, Argument any](
	ctx workflow.Context, activity activities.Activity[Argument, Result], summary string, argument Argument,
) (result Result, err error) {
	if slices.Contains(briefActivities, activity.Name()) {
		defer deferPublishing(ctx)()
	}
	options := activityOptions(summary)
	run := func() error {
		future := workflow.ExecuteActivity(workflow.WithActivityOptions(ctx, options), activity.Name(), argument)
		return future.Get(ctx, &result)
	}
	if router, pooled := ctx.Value(hostRouterKey{}).(*hostRouter); pooled {
		err = router.onHost(ctx, &options, run)
	} else {
		err = run()
	}
	return result, err
}

func activityOptions(summary string) workflow.ActivityOptions {
	return workflow.ActivityOptions{
		Summary:             strings.TrimSpace(summary),
		StartToCloseTimeout: noLimit,
		HeartbeatTimeout:    activities.HeartbeatTimeout,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumInterval: 2 * time.Second},
	}
}

// executeLocal runs an activity whose argument must stay out of the history.
func executeLocal[Result, Argument any](
	ctx workflow.Context, activity activities.Local[Argument, Result], argument Argument,
) (Result, error) {
	return executeLocalAs(ctx, activity, activity.Name(), argument)
}

// executeLocalAs is executeLocal with the words that the Web UI shows for it.
func executeLocalAs[Result, Argument any](
	ctx workflow.Context, activity activities.Local[Argument, Result], summary string, argument Argument,
) (Result, error) {
	defer deferPublishing(ctx)()
	retries := &temporal.RetryPolicy{InitialInterval: 100 * time.Millisecond, MaximumAttempts: localAttempts}
	ctx = workflow.WithLocalActivityOptions(ctx, workflow.LocalActivityOptions{
		Summary:                strings.TrimSpace(summary),
		StartToCloseTimeout:    localTimeout,
		ScheduleToCloseTimeout: noLimit,
		RetryPolicy:            retries,
	})
	var result Result
	err := workflow.ExecuteLocalActivity(ctx, activity.Name(), argument).Get(ctx, &result)
	return result, err
}

// await and sleep are used on a disconnected context only, so they cannot fail.
func await(ctx workflow.Context, condition func() bool) { _ = workflow.Await(ctx, condition) }

// sleep ends early once woken holds.
func sleep(ctx workflow.Context, length time.Duration, summary string, woken func() bool) {
	if length <= 0 {
		return
	}
	ctx, cancel := workflow.WithCancel(ctx)
	defer cancel()
	timer := workflow.NewTimerWithOptions(ctx, length, workflow.TimerOptions{Summary: summary})
	await(ctx, func() bool { return timer.IsReady() || woken() })
}

func now(ctx workflow.Context) time.Time { return workflow.Now(ctx).UTC() }

// cause is an error's own message, without Temporal's wrapping.
func cause(err error) string {
	message := err.Error()
	if application, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		message = application.Message()
	}
	return text.Clip(message, maxCause)
}
