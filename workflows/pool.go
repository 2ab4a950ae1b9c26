package workflows

import (
	"errors"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/pool"
	"github.com/synod/synod/internal/supervise"
)

// hostRouter keeps the activities of a run on a pool on one host. Any of the pool's workers may run the workflow
// itself.
// The claim is kept in the run's folder, so children and later histories get the same host by asking again.
type hostRouter struct {
	*runner
	host, lost *pool.Placement
	claiming   bool
}

type hostRouterKey struct{}

// routeToHost gives a context in which activities go to the run's host, if it is on a pool.
func (r *runner) routeToHost(ctx workflow.Context) workflow.Context {
	if r.in.HostTimeout == 0 {
		return ctx
	}
	return workflow.WithValue(ctx, hostRouterKey{}, &hostRouter{runner: r})
}

// onHost does an activity on the run's host, and again on the next if that one is silent or gives the run up.
func (h *hostRouter) onHost(ctx workflow.Context, options *workflow.ActivityOptions, do func() error) error {
	for {
		host, err := h.claim(ctx)
		if err != nil {
			return err
		}
		options.TaskQueue = host.Queue
		options.ScheduleToStartTimeout = h.in.HostTimeout
		err = do()
		timeout, timedOut := errors.AsType[*temporal.TimeoutError](err)
		silent := timedOut && timeout.TimeoutType() == enums.TIMEOUT_TYPE_SCHEDULE_TO_START
		if !silent && !failedWith(err, activities.ErrorMoved) {
			return err
		}
		if h.host == host {
			h.host = nil
			h.lost = host
		}
	}
}

// claim waits for a host. If the run is halted meanwhile, any will do.
func (h *hostRouter) claim(ctx workflow.Context) (*pool.Placement, error) {
	await(ctx, func() bool { return !h.claiming })
	h.claiming = true
	defer func() { h.claiming = false }()
	for h.host == nil {
		request := pool.ClaimRequest{Run: h.in.Run, Lost: h.lost, Closing: h.halted != nil}
		asking, giveUp := workflow.WithCancel(workflow.WithActivityOptions(ctx, activityOptions("find a host")))
		claimed := workflow.ExecuteActivity(asking, activities.Claim.Name(), request)
		await(ctx, func() bool { return claimed.IsReady() || h.halted != nil && !request.Closing })
		if !claimed.IsReady() {
			giveUp()
		} else if err := claimed.Get(ctx, &h.host); err != nil {
			return nil, err
		}
		h.changed()
	}
	return h.host, nil
}

// readsCodeOnHost is false outside a pool, and in the replay of a run of the first release, which let any worker fetch
// the code.
func (r *runner) readsCodeOnHost(ctx workflow.Context) bool {
	return r.in.HostTimeout != 0 && hasOlderChange(ctx, "read-code-on-host")
}

// executeWithState runs an activity that needs the whole state, which it gets in a file.
func executeWithState[Result any](
	ctx workflow.Context, activity activities.Activity[activities.StateFile, Result],
	state activities.State, audit *supervise.AuditEntry,
) (Result, error) {
	file, err := executeLocal(ctx, activities.StoreState, state)
	if err != nil {
		var none Result
		return none, err
	}
	request := activities.StateFile{Run: state.Run, Part: state.Part, State: file, Audit: audit}
	return execute(ctx, activity, "reads the code on the run's host", request)
}
