package daemonctl

import (
	"context"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/autoreview/queue"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// AutoReviewID is the id of a branch's workflow. It has the task queue, since several homes may share a cluster.
func AutoReviewID(taskQueue string, key autoreview.Key) string {
	return autoreview.Workflow + "-" + run.ShortDigest(taskQueue, string(key))
}

// SignalCommit tells a branch's workflow that commits wait, and starts it if it is not running.
func SignalCommit(ctx context.Context, temporal client.Client, taskQueue string, p queue.Pending) error {
	options := client.StartWorkflowOptions{
		ID:            AutoReviewID(taskQueue, p.Key),
		TaskQueue:     taskQueue,
		StaticSummary: "automatic reviews · " + text.Clip(p.Repository.Branch, 60),
		StaticDetails: "It waits for the branch's commits to stop. `synod uninstall git` ends it.",
	}
	commit := autoreview.Commit{Quiet: max(p.Quiet-time.Since(p.At), 0)}
	_, err := temporal.SignalWithStartWorkflow(ctx, options.ID, autoreview.SignalCommit, commit,
		options, autoreview.Workflow, autoreview.Input{Key: p.Key})
	return err
}
