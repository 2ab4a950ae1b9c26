package activities

import (
	"context"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
)

// On a pool, the local activities that read commits run on the host instead. Any other worker would first have
// to fetch the code, which can take longer than a local activity may.

// StateFile is the argument of such an activity. StoreState has put the state in a file, to keep it out of the history.
type StateFile struct {
	Run   string                `json:"run"`
	Part  string                `json:"part,omitempty"`
	State run.Ref               `json:"state"`
	Audit *supervise.AuditEntry `json:"audit,omitempty"`
}

func (a *Activities) stateOf(in StateFile) (State, error) {
	progress, err := store.GetJSON[*state.Progress](a.Home.Run(in.Run), in.State)
	return State{Run: in.Run, Part: in.Part, Progress: progress}, err
}

// IdentifyOnHost is Identify for a run on a pool.
func (a *Activities) IdentifyOnHost(ctx context.Context, in StateFile) (Identified, error) {
	current, err := a.stateOf(in)
	if err != nil {
		return Identified{}, err
	}
	return a.Identify(ctx, current)
}

// RecordTurnOnHost is RecordTurn for a run on a pool.
func (a *Activities) RecordTurnOnHost(ctx context.Context, in StateFile) (JournalSummary, error) {
	current, err := a.stateOf(in)
	if err != nil {
		return JournalSummary{}, err
	}
	return a.RecordTurn(ctx, JournalEntry{State: current, Audit: in.Audit})
}
