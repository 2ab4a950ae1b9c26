package activities

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// confinement is the run's sandbox. A run of a release that did not record it looks for one if it needs one.
func confinement(ctx context.Context, spec *run.Spec, shell proc.Environment) (run.Confinement, error) {
	if spec.Confinement.Mechanism == "" && (spec.Confined || spec.Policy.Repro) {
		return proc.FindSandbox(ctx, shell)
	}
	found := spec.Confinement
	found.Mechanism = cmp.Or(found.Mechanism, run.Unconfined)
	return found, nil
}

// fence lets a job write to its checkout and scratch folder, and see nothing else of synod's home. It is nil for a run with no sandbox.
func (a *Activities) fence(ctx context.Context, spec *run.Spec, checkout workspace.Checkout, scratch string, job proc.Folder) (*proc.Fence, error) {
	folder := a.Home.Run(spec.ID)
	shell, errShell := store.ReadJSON[proc.Environment](folder.Env())
	sandbox, errSandbox := confinement(ctx, spec, shell)
	if err := cmp.Or(errShell, errSandbox); err != nil || sandbox.Mechanism == run.Unconfined {
		return nil, err
	}
	fence := proc.Loose(sandbox, shell)
	fence.Hidden, fence.Own = []string{a.Home.Dir}, append(checkout.Writable(), scratch)
	if a.Home.Shared != "" {
		fence.Hidden = append(fence.Hidden, a.Home.Shared)
	}
	fence.Lent = []string{workspace.Open(spec.Repository).ObjectsDir(), string(job), a.Executable, folder.Path(store.HooksDir)}
	if spec.Works != nil && filepath.IsAbs(spec.Works.Hooks) {
		fence.Lent = append(fence.Lent, spec.Works.Hooks)
	}
	return fence, nil
}
