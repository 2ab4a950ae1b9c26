package activities

import (
	"path/filepath"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/agent/tools"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// toolSocket is where the call's tool server listens. It is on this machine's own disk, also in a pool.
func (c *call) toolSocket() string { return filepath.Join(c.scratch()+".tools", "socket") }

// toolServer is the command line by which the CLI reaches the tool server, if this call gets that.
func (c *call) toolServer(executable string, sandbox run.SandboxConfig) []string {
	if c.Key.Kind.Access() == run.AccessNone || c.Key.Kind.HasShell() || sandbox.Mechanism == run.Unconfined {
		return nil
	}
	return []string{executable, proc.RelayCommand, c.toolSocket()}
}

// offerTools lets the agent's job run commands in its checkout, each in a sandbox like a repro command's.
func (c *call) offerTools(
	job *proc.Job, request provider.Request, sandbox run.SandboxConfig, checkout workspace.Checkout,
) error {
	command, err := tightJob(c.spec, sandbox, request.Shell, checkout, request.Libraries)
	if err != nil {
		return err
	}
	command.Sandbox.Own = append(command.Sandbox.Own, request.Scratch)
	command.Sandbox.Cache = checkout.Cache()
	command.Set = append(command.Set, scratchVariable+"="+request.Scratch)
	command.StopFile = job.StopFile
	command.SecretsFile = job.SecretsFile
	command.Host = job.Host
	runner := tools.Runner{
		Dir: c.file(store.CommandsDir), Executable: request.Executable, Job: command,
		Repository: c.spec.Repository, Checkout: checkout.Dir(), Base: c.Base,
		KeepsChanges: c.Key.Kind.Access() == run.AccessWrite,
	}
	service, err := runner.Offer(c.toolSocket())
	job.Service = service
	job.Ephemeral = append(job.Ephemeral, service.Socket)
	job.Sandbox.Lent = append(job.Sandbox.Lent, filepath.Dir(service.Socket))
	job.Sandbox.Sockets = append(job.Sandbox.Sockets, service.Socket)
	return err
}
