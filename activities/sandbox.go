package activities

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// sandboxConfig is the run's sandbox, as intake or else the pool's host has recorded it.
func sandboxConfig(spec *frozen.Spec) (run.SandboxConfig, error) {
	found := spec.Sandbox
	if found.Mechanism == "" && spec.NeedsSandbox() {
		return found, errors.New("the run needs a sandbox, and none is recorded for it on this machine")
	}
	found.Mechanism = cmp.Or(found.Mechanism, run.Unconfined)
	return found, nil
}

// looseSandbox lets a job write to its checkout and scratch folder, and see nothing else of synod's home.
// It is nil for a run with no sandbox.
func (a *Activities) looseSandbox(
	spec *frozen.Spec, shell proc.Environment, checkout workspace.Checkout, scratch string, job proc.Folder,
) (*proc.Sandbox, error) {
	sandbox, err := sandboxConfig(spec)
	if err != nil || sandbox.Mechanism == run.Unconfined {
		return nil, err
	}
	box := proc.Loose(sandbox, shell, checkout.Work())
	box.Own = append(checkout.Writable(), scratch)
	box.Hidden = []string{a.Home.Dir}
	if a.Home.Shared != "" {
		box.Hidden = append(box.Hidden, a.Home.Shared)
	}
	objects := workspace.Open(spec.Repository).ObjectsDir()
	box.Lent = []string{objects, string(job), a.Executable, a.Home.Run(spec.ID).Path(store.HooksDir)}
	if spec.Build != nil && filepath.IsAbs(spec.Build.Hooks) {
		box.Lent = append(box.Lent, spec.Build.Hooks)
	}
	return box, nil
}

// tightJob runs a model's command in a checkout, with the libraries, the repository's history and nothing else of the
// user's copy.
func tightJob(
	spec *frozen.Spec, sandbox run.SandboxConfig, shell proc.Environment,
	checkout workspace.Checkout, libraries []run.Library,
) (proc.Job, error) {
	job := proc.Tight(sandbox, shell.WithoutOtherPackages(spec.Repository.Root, libraries), "", checkout.Work())
	job.Sandbox.Own = checkout.Writable()
	job.Sandbox.Lent = []string{workspace.Open(spec.Repository).ObjectsDir()}
	job.Sandbox.Hide(spec.Repository.Root, spec.Repository.GitDir)
	job.Lend(libraries)
	return job, proc.LinkNodePackages(checkout.Work(), libraries)
}
