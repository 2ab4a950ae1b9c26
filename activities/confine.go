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
	fence := proc.Loose(sandbox, shell, checkout.Work())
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

// tightJob runs a model's command in a checkout, with the libraries, the repository's history and nothing else of the
// user's copy.
func tightJob(
	spec *run.Spec, sandbox run.Confinement, shell proc.Environment, checkout workspace.Checkout, libraries []run.Library,
) (proc.Job, error) {
	job := proc.Tight(sandbox, shell.WithoutOtherPackages(spec.Repository.Root, libraries), "", checkout.Work())
	job.Fence.Own = checkout.Writable()
	job.Fence.Lent = []string{workspace.Open(spec.Repository).ObjectsDir()}
	job.Fence.Hide(spec.Repository.Root, spec.Repository.GitDir)
	job.Lend(libraries)
	return job, proc.LinkNodePackages(checkout.Work(), libraries)
}
