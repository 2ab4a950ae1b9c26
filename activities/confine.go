package activities

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// sandboxConfig is the run's sandbox. A run of a release that did not record it looks for one if it needs one.
func sandboxConfig(ctx context.Context, spec *frozen.Spec, shell proc.Environment) (run.SandboxConfig, error) {
	if spec.Sandbox.Mechanism == "" && (spec.Confined || spec.Policy.Repro) {
		return proc.FindSandbox(ctx, shell)
	}
	found := spec.Sandbox
	found.Mechanism = cmp.Or(found.Mechanism, run.Unconfined)
	return found, nil
}

// looseSandbox lets a job write to its checkout and scratch folder, and see nothing else of synod's home. It is nil for a run with no sandbox.
func (a *Activities) looseSandbox(ctx context.Context, spec *frozen.Spec, checkout workspace.Checkout, scratch string, job proc.Folder) (*proc.Sandbox, error) {
	folder := a.Home.Run(spec.ID)
	shell, errShell := store.ReadJSON[proc.Environment](folder.Env())
	sandbox, errSandbox := sandboxConfig(ctx, spec, shell)
	if err := cmp.Or(errShell, errSandbox); err != nil || sandbox.Mechanism == run.Unconfined {
		return nil, err
	}
	box := proc.Loose(sandbox, shell, checkout.Work())
	box.Hidden, box.Own = []string{a.Home.Dir}, append(checkout.Writable(), scratch)
	if a.Home.Shared != "" {
		box.Hidden = append(box.Hidden, a.Home.Shared)
	}
	box.Lent = []string{workspace.Open(spec.Repository).ObjectsDir(), string(job), a.Executable, folder.Path(store.HooksDir)}
	if spec.Build != nil && filepath.IsAbs(spec.Build.Hooks) {
		box.Lent = append(box.Lent, spec.Build.Hooks)
	}
	return box, nil
}

// tightJob runs a model's command in a checkout, with the libraries, the repository's history and nothing else of the
// user's copy.
func tightJob(
	spec *frozen.Spec, sandbox run.SandboxConfig, shell proc.Environment, checkout workspace.Checkout, libraries []run.Library,
) (proc.Job, error) {
	job := proc.Tight(sandbox, shell.WithoutOtherPackages(spec.Repository.Root, libraries), "", checkout.Work())
	job.Sandbox.Own = checkout.Writable()
	job.Sandbox.Lent = []string{workspace.Open(spec.Repository).ObjectsDir()}
	job.Sandbox.Hide(spec.Repository.Root, spec.Repository.GitDir)
	job.Lend(libraries)
	return job, proc.LinkNodePackages(checkout.Work(), libraries)
}
