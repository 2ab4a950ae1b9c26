package client

import (
	"context"
	"errors"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Resume gives the run this shell's environment and the set-up as it is configured now, since
// either may have been fixed, and lets it go on. A supervised run can go on even after it has ended.
func (r *Run) Resume(ctx context.Context, resume control.Resume) error {
	if err := r.checkPayload(ctx, run.SignalResume, resume); err != nil {
		return err
	}
	if err := r.refresh(ctx); err != nil {
		return err
	}
	err := send(ctx, r, run.SignalResume, resume)
	switch {
	case !errors.Is(err, errClosed):
	case r.Spec.RunType().InTurns:
		err = r.resumeTurns(ctx, resume)
	default:
		err = r.refuse(run.SignalResume, err)
	}
	if !store.Exists(r.server.Home.OpenMarker(r.ID)) { // it closed meanwhile
		err = errors.Join(err, r.ForgetShell())
	}
	return err
}

// refresh brings what the run's folder holds of this machine up to date.
func (r *Run) refresh(ctx context.Context) error {
	if r.Spec.Pool != nil {
		// Its host has its own environment, and only the machine that started it has the config.
		machine, _ := r.server.Home.TaskQueue(ctx)
		if run.ShortDigest(machine, r.Spec.Repository.GitDir) != r.Spec.Pool.Origin {
			return nil
		}
		return r.renewSetup(ctx)
	}
	if !store.Exists(r.Env()) { // the run has closed
		return nil
	}
	if err := store.CheckRoom(r.Dir); err != nil {
		return err
	}
	if err := r.handOverShell(ctx); err != nil {
		return err
	}
	if err := r.renewSetup(ctx); err != nil {
		return err
	}
	// The repository may have been put back, or cloned again. If it is still gone, the run says so.
	_ = workspace.Open(r.Spec.Repository).Recover(ctx, r.Folder)
	return nil
}

// renewSetup keeps the old set-up if the new one is not trusted, and says so.
func (r *Run) renewSetup(ctx context.Context) error {
	if r.Spec.Build == nil {
		return nil
	}
	cfg, err := config.Load(r.server.Home, config.Project{Root: r.Spec.Repository.Root}, r.shell)
	if err != nil {
		return err
	}
	if cfg.Withheld.Workspace.Setup != "" || len(cfg.Withheld.Workspace.Include) > 0 {
		return fault.Usage("%s has changed since you trusted it", config.ProjectPath(config.File)).
			Next("read it, run `synod trust`, and resume again")
	}
	cfg.Workspace.Setup, err = r.concealSetup(ctx, cfg.Workspace.Setup)
	if err != nil {
		return err
	}
	return store.WriteJSON(r.Path(store.SetupFile), cfg.Workspace.SetupConfig())
}
