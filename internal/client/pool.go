package client

import (
	"context"

	"go.temporal.io/api/enums/v1"
)

// PoolHasNoWorker reports whether the run is on a pool in which no worker has been seen lately.
func (r *Run) PoolHasNoWorker(ctx context.Context) bool {
	if r.Spec.Pool == nil || r.connect(ctx) != nil {
		return false
	}
	queue, err := r.temporal.DescribeTaskQueue(ctx, r.server.PoolQueue(), enums.TASK_QUEUE_TYPE_WORKFLOW)
	return err == nil && len(queue.GetPollers()) == 0
}
