package workflows

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
)

func TestOnAPoolOnlyTheHostReadsTheCode(t *testing.T) {
	b := newBench()
	frozen := run.Ref{Path: "state"}
	stub(b, activities.NameClaim, func(run.ClaimOrder) run.Placement { return run.Placement{Queue: "host"} })
	stub(b, activities.NameFreeze, func(activities.State) run.Ref { return frozen })
	stub(b, activities.NameIdentify, func(activities.State) activities.Identified {
		t.Error("the code was read in a local activity")
		return activities.Identified{}
	})
	var queue string
	var order activities.HostOrder
	b.RegisterActivityWithOptions(func(ctx context.Context, given activities.HostOrder) (activities.Identified, error) {
		queue, order = activity.GetInfo(ctx).TaskQueue, given
		return activities.Identified{}, nil
	}, activity.RegisterOptions{Name: activities.NameIdentifyOnHost})
	in := input(run.Policy{})
	in.HostTimeout = time.Minute
	b.ExecuteWorkflow(Deliberate, in)
	require.NoError(t, b.GetWorkflowError())
	require.Equal(t, "host", queue)
	require.Equal(t, frozen, order.State)
}
