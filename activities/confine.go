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

// confine puts a job into synod's sandbox if the run asks for that. state names paths under the user's home.
func (a *Activities) confine(
	ctx context.Context, spec *run.Spec, job proc.Job, checkout workspace.Checkout, scratch, jobDir string, state []string,
) (proc.Job, error) {
	if !spec.Confined {
		return job, nil
	}
	shell, errShell := store.ReadJSON[proc.Environment](job.EnvFile)
	sandbox, errSandbox := proc.FindSandbox(ctx, shell, "this run")
	writable := []string{checkout.Work(), checkout.AgentGitDir(), scratch}
	for _, name := range state {
		writable = append(writable, filepath.Join(shell.Get("HOME"), name))
	}
	readable := []string{workspace.Open(spec.Repository).ObjectsDir(), jobDir, a.Executable, a.Home.Run(spec.ID).Path(store.HooksDir)}
	if spec.Works != nil && spec.Works.Hooks != "" {
		readable = append(readable, spec.Works.Hooks)
	}
	return sandbox.Fence(job, a.Home.Dir, writable, readable), cmp.Or(errShell, errSandbox)
}
