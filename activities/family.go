package activities

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// queryTimeout bounds the wait for the root's answer. Without one the child asks by signal, which can wait for ever.
const queryTimeout = 10 * time.Second

// askAncestors fails unless the caller's parent is open and the root admits the call. A query sees every signal that
// came before it, and adds nothing to a history.
func askAncestors(ctx context.Context, call agent.Call) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	server := activity.GetClient(ctx)
	if call.Parent != call.Run {
		if open, err := isOpen(ctx, server, call.Parent); err == nil && !open {
			return errOrphaned
		}
	}
	answer, err := server.QueryWorkflowWithOptions(ctx, &client.QueryWorkflowWithOptionsRequest{
		WorkflowID: call.Run, QueryType: run.QueryAdmits, Args: []any{call.Key.Worker},
		QueryRejectCondition: enums.QUERY_REJECT_CONDITION_NOT_OPEN,
	})
	admitted := false
	if err == nil && answer.QueryRejected == nil {
		err = answer.QueryResult.Get(&admitted)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w, since the root workflow gave no answer: %w", errHeldBack, err)
	case answer.QueryRejected != nil && !goesOn(answer.QueryRejected.GetStatus()):
		return errOrphaned
	case !admitted:
		return fmt.Errorf("%w, since the run is paused, ending or over its budget, or the seat is left out", errHeldBack)
	default:
		return nil
	}
}

func isOpen(ctx context.Context, server client.Client, id string) (bool, error) {
	described, err := server.DescribeWorkflowExecution(ctx, id, "")
	if isNotFound(err) {
		return false, nil
	}
	return goesOn(described.GetWorkflowExecutionInfo().GetStatus()), err
}

func goesOn(status enums.WorkflowExecutionStatus) bool {
	return status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING || status == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW
}

// Child names one of a run's child workflows.
type Child struct {
	Run  string `json:"run"`
	Part string `json:"part"`
}

// ChildEnding has neither field set for a child that is still open.
type ChildEnding struct {
	Status *state.Status `json:"status,omitempty"`
	// Failure says why it has ended without a status.
	Failure string `json:"failure,omitempty"`
}

// ChildResult looks whether a child has ended, for a parent that has continued as new and so is not told.
func (a *Activities) ChildResult(ctx context.Context, in Child) (ChildEnding, error) {
	server, id := activity.GetClient(ctx), run.WorkflowID(in.Run, in.Part)
	if open, err := isOpen(ctx, server, id); open || err != nil {
		return ChildEnding{}, err
	}
	var ending ChildEnding
	err := server.GetWorkflow(ctx, id, "").Get(ctx, &ending.Status)
	if isNotFound(err) {
		return ChildEnding{Failure: "its workflow was deleted"}, nil
	}
	if failed, isFailure := errors.AsType[*temporal.WorkflowExecutionError](err); isFailure {
		return ChildEnding{Failure: text.Clip(failed.Error(), maxMessage)}, nil
	}
	return ending, err
}

// EndChildren is EndBelow for a child that has ended without closing.
func (a *Activities) EndChildren(ctx context.Context, in Child) error {
	return a.EndBelow(ctx, activity.GetClient(ctx), in)
}

// EndBelow ends the processes and the workflows that a workflow has left behind. Temporal knows nothing of the former,
// and leaves those of the latter open that may outlive their parent's history.
func (a *Activities) EndBelow(ctx context.Context, server client.Client, parent Child) error {
	folder := a.Home.Run(parent.Run)
	var failures error
	for _, part := range recorder.ChildrenOf(folder, parent.Part) {
		err := server.TerminateWorkflow(ctx, run.WorkflowID(parent.Run, part), "", "its parent has ended")
		if !isNotFound(err) {
			failures = errors.Join(failures, err)
		}
		failures = errors.Join(failures, a.EndBelow(ctx, server, Child{Run: parent.Run, Part: part}))
	}
	if parent.Part == "" { // Stop follows, and ends them all
		return failures
	}
	for _, dir := range recorder.JobsOf(folder, parent.Part) {
		if job := proc.Folder(dir); !job.Ended() {
			failures = errors.Join(failures, os.MkdirAll(dir, store.DirMode), job.Stop())
		}
	}
	return failures
}

func isNotFound(err error) bool {
	_, notFound := errors.AsType[*serviceerror.NotFound](err)
	return notFound
}
