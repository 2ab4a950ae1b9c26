package client

import (
	"context"

	"go.temporal.io/api/enums/v1"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/text"
)

// stuckAttempts is the try of one workflow task from which it counts as stuck.
const stuckAttempts = 3

// checkStuck returns an error if the run's workflow fails at the same step again and again, as after a bug in synod.
// Temporal would go on trying for ever, while the run shows as running. If the server does not say, there is no error.
func (r *Run) checkStuck(ctx context.Context) error {
	if r.temporal == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	described, _ := r.temporal.DescribeWorkflowExecution(ctx, r.ID, "")
	if described.GetPendingWorkflowTask().GetAttempt() < stuckAttempts {
		return nil
	}
	cause := r.lastTaskFailure(ctx)
	if cause == "" { // its tasks have only timed out, as on a machine that is very busy
		return nil
	}
	return fault.New("run %s is stuck, since its workflow keeps failing: %s", r.ID, cause).
		Next("`synod cancel %s` ends it and keeps what it has found", r.ID)
}

// lastTaskFailure is empty unless the last workflow task that the history has was one that failed.
func (r *Run) lastTaskFailure(ctx context.Context) string {
	const longest = 300
	var cause string
	events := r.temporal.GetWorkflowHistory(ctx, r.ID, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for events.HasNext() {
		event, err := events.Next()
		if err != nil {
			return ""
		}
		if event.GetEventType() == enums.EVENT_TYPE_WORKFLOW_TASK_COMPLETED {
			cause = ""
		}
		if failed := event.GetWorkflowTaskFailedEventAttributes(); failed != nil {
			cause = failed.GetFailure().GetMessage()
		}
	}
	return text.Clip(text.Line(cause), longest)
}

// explain turns the failure of a request about the run into an error for the user. what is that request, as a verb.
func (r *Run) explain(ctx context.Context, what string, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if stuck := r.checkStuck(ctx); stuck != nil {
		return stuck
	}
	return fault.New("cannot %s: %s", what, daemonctl.Cause(err)).
		Next("see `synod status %[1]s` and try again; `synod cancel %[1]s` ends the run whatever its state", r.ID)
}
