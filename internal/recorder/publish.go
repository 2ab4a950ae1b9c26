package recorder

import (
	"context"
	"fmt"
	"time"

	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

// Preview is the record that a state of the root would give.
func Preview(folder store.Folder, progress *state.Progress) (*record.Record, error) {
	rec, err := assemble(folder, "", progress)
	if err != nil {
		return nil, err
	}
	return rec, secret.Within(folder.Secrets(), rec)
}

// Update stores the state of one of the run's workflows, and publishes the record.
func Update(ctx context.Context, folder store.Folder, part string, progress *state.Progress) (*record.Record, error) {
	var published *record.Record
	err := publish(ctx, folder, part, progress, folder.Secrets(), func(rec *record.Record) error {
		published = rec
		return nil
	})
	return published, err
}

// Finish is Update for a run that has ended. save runs before anyone can see the record.
func Finish(
	ctx context.Context, folder store.Folder, progress *state.Progress, secrets secret.Mask,
	save func(*record.Record) error,
) error {
	return publish(ctx, folder, "", progress, secrets, save)
}

// Restore writes a damaged record again, from the stored state.
func Restore(ctx context.Context, folder store.Folder, secrets secret.Mask) error {
	return publish(ctx, folder, "", nil, secrets, func(*record.Record) error { return nil })
}

// publish writes the record last, since readers go by that. A run's workflows take turns.
func publish(
	ctx context.Context, folder store.Folder, part string, progress *state.Progress, secrets secret.Mask,
	save func(*record.Record) error,
) error {
	unlock, err := store.Lock(ctx, folder.Path("publish.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	switch {
	case progress == nil:
		progress, err = folder.Progress()
	case progress.Ask != nil:
		progress, err = storeAsk(folder, progress)
	case part == "" && folder.Abandoned() && progress.Outcome != run.Cancelled:
		progress, err = closeAbandoned(folder)
	default:
		err = store.WriteJSON(stateFile(folder, part), progress)
	}
	if err != nil {
		return err
	}
	rec, err := assemble(folder, part, progress)
	if err != nil {
		if rec, err = staleRecord(folder, part, progress, err); err != nil {
			return err
		}
	}
	if part == "" {
		addAsked(rec, folder, progress)
	}
	if err := secret.Within(secrets, rec); err != nil {
		return err
	}
	if err := save(rec); err != nil {
		return err
	}
	return store.WriteJSON(folder.Path(store.RecordFile), rec)
}

// closeAbandoned keeps a workflow that wakes up after its run was cancelled from opening the run again.
func closeAbandoned(folder store.Folder) (*state.Progress, error) {
	progress, err := folder.Progress()
	if err != nil || progress.Outcome != "" {
		return progress, err
	}
	progress.Close(run.Cancelled, run.CancelledByForce, time.Now().UTC())
	return progress, store.WriteJSON(stateFile(folder, ""), progress)
}

// staleRecord is the last record with the current state, for a run that has a file which cannot be read.
// Without it, whoever waits for the run would never see it end.
func staleRecord(folder store.Folder, part string, progress *state.Progress, cause error) (*record.Record, error) {
	rec, errRecord := folder.Recent()
	if errRecord != nil || part != "" {
		return nil, cause
	}
	rec.State, rec.WaitingFor = progress.State()
	rec.Revision = progress.Revision
	rec.Waits = progress.Waits
	rec.Phase = progress.Phase
	rec.Failure = progress.Failure
	rec.EndedAt = progress.EndedAt
	if spec, err := folder.Spec(); err == nil {
		rec.Gate, rec.Obligations = gate.Of(progress, spec.Policy)
	}
	if rec.State == run.Done {
		rec.State = run.Incomplete
	}
	rec.Notes = []string{
		fmt.Sprintf("This record is out of date, since %v. Put that file back, then `synod resume %s`.", cause, folder.ID),
	}
	return rec, nil
}
