package recorder

import (
	"cmp"
	"os"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

// addCalls lists the calls that have ended and those that are under way.
func (t *Texts) addCalls(r *record.Record) {
	for _, attempt := range t.Progress.Attempts {
		if !attempt.EndedAt.IsZero() {
			r.Dispatches = append(r.Dispatches, t.dispatch(attempt))
			continue
		}
		native := t.seatOf(attempt).Runner == run.RunnerNative
		r.Active = append(r.Active, record.ActiveCall{CallKey: attempt.Key, StartedAt: attempt.StartedAt, Native: native})
		if native && !r.NeedsPerson() {
			r.State, r.WaitingFor = run.Waiting, run.ForCaller
		}
	}
}

// seatOf is the seat that made an attempt: the roster's, or its substitute.
func (t *Texts) seatOf(attempt state.Attempt) run.Seat {
	if attempt.StandIn != nil {
		return *attempt.StandIn
	}
	seat, _ := t.Spec.Seats.Named(attempt.Key.Worker)
	return seat
}

func (t *Texts) dispatch(attempt state.Attempt) record.Dispatch {
	seat := t.seatOf(attempt)
	writes := t.writeReport(attempt.Key)
	d := record.Dispatch{
		CallKey: attempt.Key, Provider: seat.Provider, Model: seat.Model, Unaudited: seat.Runner == run.RunnerNative,
		Status: attempt.Code.Status(), Usage: attempt.Usage, StartedAt: attempt.StartedAt, EndedAt: attempt.EndedAt,
		Violations: writes.Violations, Changed: writes.Changed, Untracked: writes.Untracked, LeftOut: writes.LeftOut,
		Restored: writes.Restored,
	}
	t.addTools(&d, attempt)
	if attempt.Code == "" {
		return d
	}
	problem, _ := os.ReadFile(t.Folder.Call(attempt.Key, store.ProblemFile))
	message := cmp.Or(attempt.Fault, string(problem), string(attempt.Code))
	d.Error = &record.DispatchError{Code: attempt.Code, Message: message}
	if attempt.Code == run.CodeViolation {
		d.Error.Message = "it changed " + paths(writes.Violations)
		if patch := store.CallFile(attempt.Key, store.PatchFile); store.Exists(t.Folder.Path(patch)) {
			d.Patch = patch
		}
	}
	return d
}
