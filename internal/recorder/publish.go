package recorder

import (
	"context"
	"time"

	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
)

// Preview is the record that a state of the root would give.
func Preview(folder store.Folder, progress *run.Progress) (*run.Record, error) {
	record, err := build(folder, "", progress)
	if err != nil {
		return nil, err
	}
	return record, secret.Within(folder.Secrets(), record)
}

// Update stores the state of one of the run's workflows, and publishes the record.
func Update(ctx context.Context, folder store.Folder, part string, progress *run.Progress) (published *run.Record, err error) {
	err = publish(ctx, folder, part, progress, folder.Secrets(), func(record *run.Record) error { published = record; return nil })
	return published, err
}

// Finish is Update for a run that has ended. save runs before anyone can see the record.
func Finish(ctx context.Context, folder store.Folder, progress *run.Progress, secrets secret.Mask, save func(*run.Record) error) error {
	return publish(ctx, folder, "", progress, secrets, save)
}

// Restore writes a record that is damaged anew, from the stored state.
func Restore(ctx context.Context, folder store.Folder, secrets secret.Mask) error {
	return publish(ctx, folder, "", nil, secrets, func(*run.Record) error { return nil })
}

// publish writes the record last, since readers go by that. A run's workflows take turns.
func publish(ctx context.Context, folder store.Folder, part string, progress *run.Progress, secrets secret.Mask, save func(*run.Record) error) error {
	unlock, err := store.Lock(ctx, folder.Path("publish.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	switch {
	case progress == nil:
		progress, err = folder.Progress()
	case part == "" && folder.Abandoned() && progress.Outcome != run.Cancelled:
		progress, err = closeAbandoned(folder)
	default:
		err = store.WriteJSON(stateFile(folder, part), progress)
	}
	if err != nil {
		return err
	}
	record, err := build(folder, part, progress)
	if err != nil {
		if record, err = outdated(folder, part, progress, err); err != nil {
			return err
		}
	}
	if err := secret.Within(secrets, record); err != nil {
		return err
	}
	if err := save(record); err != nil {
		return err
	}
	return store.WriteJSON(folder.Path(store.RecordFile), record)
}

// closeAbandoned keeps a workflow that wakes up after its run was cancelled from opening the run again.
func closeAbandoned(folder store.Folder) (*run.Progress, error) {
	progress, err := folder.Progress()
	if err != nil || progress.Outcome != "" {
		return progress, err
	}
	progress.Close(run.Cancelled, run.CancelledByForce, time.Now().UTC())
	return progress, store.WriteJSON(stateFile(folder, ""), progress)
}

// outdated is the last record with the state of now, for a run of whose files one cannot be read. Nobody must wait for it in vain.
func outdated(folder store.Folder, part string, progress *run.Progress, cause error) (*run.Record, error) {
	record, errRecord := folder.Recent()
	if errRecord != nil || part != "" {
		return nil, cause
	}
	record.State, record.WaitingFor = progress.State()
	record.Revision, record.Waits, record.Phase, record.Failure, record.EndedAt = progress.Revision, progress.Waits, progress.Phase, progress.Failure, progress.EndedAt
	if spec, err := folder.Spec(); err == nil {
		record.Gate, record.Obligations = gate.Of(progress, spec.Policy)
	}
	if record.State == run.Done {
		record.State = run.Incomplete
	}
	record.Notes = []string{"This record is out of date, since " + cause.Error() + ". Put that file back, then `synod resume " + folder.ID + "`."}
	return record, nil
}
