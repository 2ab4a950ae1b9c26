package activities

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/synod/synod/internal/notify"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// SpecRef names a run's spec.
type SpecRef struct {
	Run  string  `json:"run"`
	Spec run.Ref `json:"spec"`
}

// Intake checks that the run's folder is on this machine and holds what was frozen.
func (a *Activities) Intake(_ context.Context, in SpecRef) error {
	folder := a.Home.Run(in.Run)
	spec, err := store.GetJSON[frozen.Spec](folder, in.Spec)
	if err != nil {
		return err
	}
	_, err = folder.Get(spec.Templates)
	return err
}

// Milestone is a checkpoint of a run.
type Milestone struct {
	Run string `json:"run"`
	run.Checkpoint
}

// Checkpoint records a milestone in a file of its own.
func (a *Activities) Checkpoint(_ context.Context, m Milestone) error {
	name := string(m.Phase)
	if m.Worker != "" {
		name = fmt.Sprintf("%s.%s", m.Phase, m.Worker)
	}
	return store.WriteJSON(a.Home.Run(m.Run).Path(store.CheckpointsDir, name+".json"), m.Checkpoint)
}

// StoreState stores the state for an activity that is too slow to be local.
func (a *Activities) StoreState(_ context.Context, s State) (run.Ref, error) {
	return store.PutByContent(a.Home.Run(s.Run), store.CallInputsDir, s.Progress)
}

// Publish writes run.json, from which every command reads the run.
func (a *Activities) Publish(ctx context.Context, s State) error {
	folder := a.Home.Run(s.Run)
	published, err := recorder.Update(ctx, folder, s.Part, s.Progress)
	if err == nil && published.Following != nil {
		notify.For(folder).SendAlerts(ctx, published)
	}
	if err == nil && published.NeedsPerson() && published.WaitingFor != run.ForCaller {
		notify.For(folder).Send(ctx, published)
	}
	return err
}

// Stop ends every process of the run, and keeps new ones from starting. It reserves the checkouts that the user has.
func (a *Activities) Stop(ctx context.Context, t Target) error {
	folder := a.Home.Run(t.Run)
	// An empty file needs no block, so this works on a full disk too.
	if err := os.WriteFile(folder.Path(store.StopFile), nil, store.FileMode); err != nil {
		return err
	}
	jobs, _ := os.ReadDir(folder.Path(store.JobsDir)) // a run that made no call has none
	var failures error
	for _, work := range t.Lent {
		failures = errors.Join(failures, ignoreGone(workspace.Reserve(work)))
	}
	for _, entry := range jobs {
		if job := proc.Folder(folder.Path(store.JobsDir, entry.Name())); job.Defined() {
			_, err := a.wait(ctx, job, func() {})
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

// Released is the result of Release.
type Released struct {
	// External holds the paths that changed in the user's own checkout during the run.
	External run.Ref `json:"external,omitzero"`
}

// Release frees a stage's checkouts. For the whole run it drops the snapshot's ref and the repro cache,
// and hides the secrets in what agents have left. Each of those is done even if another fails.
func (a *Activities) Release(ctx context.Context, t Target) (Released, error) {
	folder := a.Home.Run(t.Run)
	spec, err := folder.Spec()
	if err == nil && t.Stage != "" {
		return Released{}, workspace.OpenFor(folder, spec.Repository).Return(a.Home, t.Run, t.Stage)
	}
	var errCopies error
	if err == nil {
		errCopies = removeInputCopies(folder, spec)
	}
	errSweep := errors.Join(errCopies, sweepSecrets(folder))
	if err != nil || spec.Pool != nil { // a run on a pool has pinned nothing
		return Released{}, errors.Join(err, errSweep)
	}
	var released Released
	source := workspace.OpenFor(folder, spec.Repository)
	index := folder.Path(store.IndexFile)
	external, err := source.External(ctx, spec.Snapshot, index, a.Home.Dir)
	if err == nil && len(external) > 0 {
		released.External, err = store.PutByContent(folder, "external", external)
	}
	err = errors.Join(err, errSweep, store.RemoveAll(folder.Local(reproCache)))
	return released, errors.Join(err, source.Unpin(ctx, folder, spec.Snapshot), store.Remove(index))
}

// Report writes the reports and the final record, frees the run's checkouts and removes the stored environment.
func (a *Activities) Report(ctx context.Context, s State) error {
	folder := a.Home.Run(s.Run)
	notifier := notify.For(folder)
	var published *record.Record
	err := recorder.Finish(ctx, folder, s.Progress, folder.Secrets(), func(final *record.Record) error {
		published = final
		err := report.Save(folder, final)
		if store.Full(err) {
			return err
		}
		if err != nil {
			final.Notes = append(final.Notes, "The report's files are missing from the run's folder: "+err.Error())
		}
		// Whoever sees the final record may start the next run at once, and should find the checkouts free.
		launch, marker := folder.Path(store.LaunchFile), a.Home.OpenMarker(s.Run)
		return errors.Join(folder.ForgetShell(), store.Remove(launch), store.Remove(marker))
	})
	if err == nil && s.Progress.Ask == nil { // a question has not ended the run anew
		notifier.Send(ctx, published)
	}
	return err
}

// Abandon does the closing work of a run whose workflow has ended without it.
func (a *Activities) Abandon(ctx context.Context, id string, outcome run.State, why string) error {
	folder := a.Home.Run(id)
	var lent []string
	if last, err := folder.Progress(); err == nil {
		lent = last.LentCheckouts()
	}
	errStop := a.Stop(ctx, Target{Run: id, Lent: lent})
	released, _ := a.Release(ctx, Target{Run: id}) // the repository may be gone, and the run must close all the same
	progress, err := recorder.OpenState(folder)
	// If its command died before the first record, the user has not seen the run, and may have started another.
	unseen := !folder.Published() && store.Exists(folder.Path(store.LaunchFile))
	if unseen || err != nil {
		return errors.Join(err, folder.ForgetShell(), store.Remove(a.Home.OpenMarker(id)))
	}
	if progress.Outcome == "" {
		progress.NoteLent(lent)
		progress.Close(outcome, why, time.Now().UTC())
		progress.External = released.External
	}
	return errors.Join(a.Report(ctx, State{Run: id, Progress: progress}), errStop)
}
