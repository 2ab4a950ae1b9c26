package client

import (
	"context"
	"reflect"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/secret/gather"
	"github.com/synod/synod/internal/store"
)

// secrets are those that the run has, and those that this command finds now.
func (r *Run) secrets(ctx context.Context) *gather.Secrets {
	if r.found != nil {
		return r.found
	}
	root := r.Spec.Repository.Root
	cfg, _ := config.Load(r.server.Home, config.Project{Root: root}, nil) // one that is broken now names no files
	r.found = gather.Find(ctx, r.server.Home, root, r.shell, cfg)
	r.found.Known = r.Secrets().With(r.found.Known...)
	_ = r.found.Inherit(r.Folder) // a check that needs the list reports what is wrong with it
	return r.found
}

// shareSecrets lets the open run use what this command has concealed.
func (r *Run) shareSecrets(ctx context.Context) error {
	if !store.Exists(r.server.Home.OpenMarker(r.ID)) {
		return nil
	}
	if err := r.secrets(ctx).Grant(r.Folder); err != nil || r.Spec.Pool != nil {
		return err
	}
	if err := r.AddSecrets(ctx, r.secrets(ctx).Known); err != nil {
		return err
	}
	if !store.Exists(r.server.Home.OpenMarker(r.ID)) { // it closed meanwhile
		return r.ForgetShell()
	}
	return nil
}

// Amend changes a supervised run's contract. Its checks go into the history with references in place of secrets.
func (r *Run) Amend(ctx context.Context, amend control.Amend) error {
	secrets := r.secrets(ctx)
	checks, err := secrets.ConcealGiven(ctx, amend.Checks)
	if err != nil {
		return err
	}
	if err := r.requireSecrets(ctx, checks); err != nil {
		return err
	}
	if err := r.shareSecrets(ctx); err != nil {
		return err
	}
	amend.Checks = checks
	return Send(ctx, r, run.SignalAmend, amend)
}

func (r *Run) requireSecrets(ctx context.Context, commands []string) error {
	if r.Spec.Pool != nil {
		return r.secrets(ctx).RequireShared(commands)
	}
	for _, command := range commands {
		if err := r.secrets(ctx).Require(command); err != nil {
			return err
		}
	}
	return nil
}

// concealEdits takes the secrets out of what the user has written into the plan's file, before that is approved.
func (r *Run) concealEdits(ctx context.Context, draft *build.PlanRecord) error {
	edited, _, err := r.Plan()
	if err != nil || draft == nil {
		return err
	}
	concealed, _, err := r.Plan()
	if err != nil {
		return err
	}
	if err := r.secrets(ctx).ConcealPlan(ctx, &concealed, draft.StageChecks()); err != nil {
		return err
	}
	if reflect.DeepEqual(concealed, edited) {
		return nil
	}
	if r.Spec.Pool != nil {
		if err := r.secrets(ctx).RequireShared(concealed.StageChecks()); err != nil {
			return err
		}
	}
	if err := r.shareSecrets(ctx); err != nil {
		return err
	}
	return store.WriteJSON(r.Path(store.PlanFile), concealed)
}

// concealSetup is for a set-up that is read again from the config.
func (r *Run) concealSetup(ctx context.Context, setup string) (string, error) {
	conceal := r.secrets(ctx).Conceal
	if r.Spec.Pool != nil {
		conceal = r.secrets(ctx).ConcealKnown
	}
	concealed, err := conceal(ctx, setup)
	if err != nil || concealed == setup {
		return concealed, err
	}
	return concealed, r.shareSecrets(ctx)
}
