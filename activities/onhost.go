package activities

import (
	"context"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// On a pool, the local activities that read commits run on the host instead. Any other worker would first have
// to fetch the code, which can take longer than a local activity may.

// HostOrder is the argument of such an activity. Freeze has put the state in a file, to keep it out of the history.
type HostOrder struct {
	Run   string          `json:"run"`
	Part  string          `json:"part,omitempty"`
	State run.Ref         `json:"state"`
	Audit *run.AuditEntry `json:"audit,omitempty"`
}

func (a *Activities) stateOf(order HostOrder) (State, error) {
	progress, err := store.GetJSON[*run.Progress](a.Home.Run(order.Run), order.State)
	return State{Run: order.Run, Part: order.Part, Progress: progress}, err
}

// IdentifyOnHost is Identify for a run on a pool.
func (a *Activities) IdentifyOnHost(ctx context.Context, order HostOrder) (Identified, error) {
	state, err := a.stateOf(order)
	if err != nil {
		return Identified{}, err
	}
	return a.Identify(ctx, state)
}

// MinuteOnHost is Minute for a run on a pool.
func (a *Activities) MinuteOnHost(ctx context.Context, order HostOrder) (Noted, error) {
	state, err := a.stateOf(order)
	if err != nil {
		return Noted{}, err
	}
	return a.Minute(ctx, Minutes{State: state, Audit: order.Audit})
}
