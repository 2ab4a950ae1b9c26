package workflows

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/run"
)

func TestOnAPoolOnlyTheHostReadsTheCode(t *testing.T) {
	b := newBench()
	frozen := run.Ref{Path: "state"}
	stub(b, activities.Claim, func(pool.ClaimRequest) pool.Placement { return pool.Placement{Queue: "host"} })
	stub(b, activities.StoreState, func(activities.State) run.Ref { return frozen })
	stub(b, activities.Identify, func(activities.State) activities.Identified {
		t.Error("the code was read in a local activity")
		return activities.Identified{}
	})
	var queue string
	var request activities.StateFile
	b.RegisterActivityWithOptions(func(ctx context.Context, given activities.StateFile) (activities.Identified, error) {
		queue, request = activity.GetInfo(ctx).TaskQueue, given
		return activities.Identified{}, nil
	}, activity.RegisterOptions{Name: activities.IdentifyOnHost.Name()})
	in := input(run.Policy{})
	in.HostTimeout = time.Minute
	b.ExecuteWorkflow(Deliberate, in)
	require.NoError(t, b.GetWorkflowError())
	require.Equal(t, "host", queue)
	require.Equal(t, frozen, request.State)
}
