package client

import (
	"context"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
)

// resumeTurns gives a supervised run that has ended a new workflow, which goes on from its branch and its notes.
func (r *Run) resumeTurns(ctx context.Context, resume control.Resume) error {
	return r.changeClosed(ctx, run.SignalResume, resume, func(progress *state.Progress) error {
		current, err := r.Record()
		if err != nil {
			return err
		}
		if err := checkNotPushed(current); err != nil {
			return err
		}
		if resume.MaxTurns == 0 {
			return fault.Usage("run %s has ended after %d of its turns", r.ID, current.Supervision.Turns).
				Next("give it a new total: `%s`", current.ResumeCommand())
		}
		if err := r.awaitReopening(ctx); err != nil {
			return err
		}
		if err := r.renewSetup(ctx); err != nil {
			return err
		}
		edited, err := r.takeEdits(ctx, progress)
		if err != nil {
			return err
		}
		if current.Gate == run.GatePassed && !edited && resume.Message == "" && len(progress.Messages) == 0 {
			return fault.Usage("run %s is done, and nothing has changed since", r.ID).
				Next("say what more is to be done, with --message TEXT")
		}
		r.applyResume(progress, resume)
		progress.ReopenForTurns(r.Spec.Seats, edited)
		return r.relaunch(ctx, progress)
	})
}

// checkNotPushed refuses work that has left the machine, since a further turn would replace its commit.
func checkNotPushed(current *record.Record) error {
	if current.Handoff == nil || !current.Handoff.Pushed {
		return nil
	}
	return fault.Usage("the work of run %s has been pushed", current.ID).
		Next("add to it with `synod revise --task %s TEXT`", current.Task)
}

// applyResume does to a stored state what the workflow does for the signal.
func (r *Run) applyResume(progress *state.Progress, resume control.Resume) {
	recorder.ChargeAsks(r.Folder, progress)
	substitute, _ := r.validator(progress).Substitute(resume) // the signal's check has passed it
	progress.Post(control.Change{Substitute: substitute})
	progress.Resume(resume)
}

func (r *Run) relaunch(ctx context.Context, progress *state.Progress) error {
	if !r.input(progress).Fits() {
		return fault.Usage("run %s has too much state to be opened again", r.ID).
			Next("start a new run from its branch, with --at %s", r.Spec.ResultBranch())
	}
	return r.launch(ctx, progress, func(ctx context.Context) error {
		if err := r.forgetStop(); err != nil {
			return err
		}
		if err := recorder.RetireHandoff(r.Folder); err != nil {
			return err
		}
		_, err := recorder.Update(ctx, r.Folder, "", progress)
		return err
	})
}
