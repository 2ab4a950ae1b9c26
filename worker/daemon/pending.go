package daemon

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"

	"github.com/synod/synod/internal/autoreview/queue"
	"github.com/synod/synod/internal/daemonctl"
)

// sweepPending reports whether commits wait for an automatic review, whose timer needs the daemon.
// Now and then it makes sure that each such branch has a workflow.
func (s *sweeper) sweepPending(ctx context.Context) bool {
	elsewhere := func(p queue.Pending) bool { return p.Server != s.server.Name }
	own := slices.DeleteFunc(queue.All(s.server.Home), elsewhere)
	if len(own) == 0 || time.Since(s.pendingSwept) < recountEvery {
		return len(own) > 0
	}
	s.pendingSwept = time.Now()
	for _, pending := range own {
		if err := s.ensureWorkflow(ctx, pending); err != nil {
			slog.Warn("cannot sweep up", "branch", pending.Key, "error", err)
		}
	}
	return true
}

// ensureWorkflow sends the signal of a hook that died before it could. If somebody has ended the workflow,
// or it has failed, the commits stop waiting.
func (s *sweeper) ensureWorkflow(ctx context.Context, pending queue.Pending) error {
	described, err := s.temporal.DescribeWorkflowExecution(ctx, daemonctl.AutoReviewID(s.queue, pending.Key), "")
	_, unknown := errors.AsType[*serviceerror.NotFound](err)
	if err != nil && !unknown {
		return err
	}
	execution := described.GetWorkflowExecutionInfo()
	status := execution.GetStatus()
	endedEarlier := execution.GetCloseTime().AsTime().Before(pending.At)
	switch {
	case status == enums.WORKFLOW_EXECUTION_STATUS_RUNNING, status == enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW:
		return nil
	case unknown, status == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED, endedEarlier:
		return daemonctl.SignalCommit(ctx, s.temporal, s.queue, pending)
	default:
		return queue.Drop(ctx, s.server.Home, pending, queue.Notice{
			Kind: queue.Failed, Reason: "its workflow was ended, or has failed", Next: "commit again, or see `synod ui`",
		})
	}
}
