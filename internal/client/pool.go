package client

import (
	"context"

	"go.temporal.io/api/enums/v1"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

// Unserved reports whether the run is on a pool in which no worker has been seen lately.
func (r *Run) Unserved(ctx context.Context) bool {
	if r.Spec.Pool == nil || r.connect(ctx) != nil {
		return false
	}
	queue, err := r.temporal.DescribeTaskQueue(ctx, r.server.PoolQueue(), enums.TASK_QUEUE_TYPE_WORKFLOW)
	return err == nil && len(queue.GetPollers()) == 0
}

// awaitPool is AwaitClose after a cancellation, which only a worker can carry out.
func (r *Run) awaitPool(ctx context.Context) (*run.Record, error) {
	patient, cancel := context.WithTimeout(ctx, r.Spec.Pool.Timeout+requestTimeout)
	defer cancel()
	if !r.Unserved(ctx) {
		if current, err := r.AwaitClose(patient); patient.Err() == nil || ctx.Err() != nil {
			return current, err
		}
	}
	return nil, fault.New("run %s is marked as cancelled, and no worker has closed it", r.ID).Next("it closes when a `synod worker --pool %s` runs", r.Spec.Pool.Name)
}
