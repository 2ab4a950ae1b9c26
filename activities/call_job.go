package activities

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// scratchVariable names the folder in which an agent may write what it likes.
const scratchVariable = "SYNOD_SCRATCH"

// defineJob prepares a call's checkout and prompt, and stores its job.
func (a *Activities) defineJob(ctx context.Context, c *call) error {
	if c.Key.Kind.Access() != run.AccessWrite && !c.SetUp { // the others are admitted with their set-up
		if err := a.admit(ctx, c.folder); err != nil {
			return err
		}
	}
	checkout, err := a.seatCheckout(ctx, c)
	if err != nil {
		return fmt.Errorf("prepare a checkout: %w", err)
	}
	sandbox, err := c.sandbox()
	if err != nil {
		return err
	}
	request, err := c.request(ctx, a.Executable, checkout.Work(), sandbox)
	if err != nil {
		return err
	}
	if err := c.addPrompt(ctx, &request); err != nil {
		return err
	}
	if err := c.noteCommands(request); err != nil {
		return err
	}
	invocation, err := c.adapter.Invoke(request)
	if err != nil {
		return err
	}
	if err := c.recordPlace(checkout); err != nil {
		return err
	}
	job, err := a.agentJob(c, request, invocation)
	if err != nil {
		return err
	}
	if request.Confined && !invocation.OwnSandbox {
		if err := a.sandboxAgent(c, &job, checkout, invocation); err != nil {
			return err
		}
	}
	if job.Sandbox != nil && len(request.ToolServer) > 0 {
		if err := c.offerTools(&job, request, sandbox, checkout); err != nil {
			return err
		}
	}
	return c.job.Define(job)
}

// sandbox is synod's own, as far as it applies to this call.
func (c *call) sandbox() (run.SandboxConfig, error) {
	if c.native() {
		return run.SandboxConfig{Mechanism: run.Unconfined}, nil
	}
	return sandboxConfig(c.spec)
}

// request says what the call's adapter needs to know, except for the prompt.
func (c *call) request(
	ctx context.Context, executable, checkout string, sandbox run.SandboxConfig,
) (provider.Request, error) {
	before, err := c.predecessor()
	if err != nil {
		return provider.Request{}, err
	}
	shell, err := c.shell()
	if err != nil {
		return provider.Request{}, err
	}
	request := provider.Request{
		Run: c.Run, Key: c.Key, Seat: c.seat, Provider: c.spec.Providers[c.seat.Provider],
		Session: before.Session, Grant: run.GrantFull, Shell: shell, Executable: executable,
		Folder: string(c.job), Checkout: checkout, Scratch: c.scratch(), Elsewhere: c.scratch() + ".start",
		Confined: sandbox.Mechanism != run.Unconfined, ToolServer: c.toolServer(executable, sandbox),
	}
	if c.Key.Kind == run.KindProve {
		request.Grant = run.GrantEdit
	}
	if c.Key.Kind == run.KindExecute && c.spec.Build.Adopted != nil {
		request.Grant = c.spec.Build.Adopted.Grant
	}
	if adopted := c.adopted(); adopted != nil && before.Session == "" {
		request.Session = adopted.ID
		request.Fork = true
	}
	if c.Key.Kind.Access() == run.AccessNone {
		return request, nil
	}
	if c.Key.Kind.HasShell() {
		writable := slices.Concat(proc.Caches(shell, checkout), sandbox.Writable)
		request.Caches = slices.DeleteFunc(writable, func(dir string) bool { return !store.Exists(dir) })
	}
	request.Libraries, err = c.libraries(ctx, checkout)
	return request, err
}

// addPrompt stores the call's prompt, and adds it and the form of the answer to the request.
func (c *call) addPrompt(ctx context.Context, request *provider.Request) error {
	form := answer.For(c.spec, c.Key.Kind)
	input, err := c.storePrompt(ctx, form, *request)
	if err != nil {
		return err
	}
	if err := c.repeatUnheard(); err != nil {
		return err
	}
	prompt, err := os.ReadFile(c.file(store.PromptFile))
	if err != nil {
		return err
	}
	request.Prompt = string(prompt)
	request.Input = input
	request.Schema, request.StrictSchema = form.Schema(), form.StrictSchema()
	return nil
}

// repeatUnheard puts the last attempt's prompt in place of this one's, if that never reached the conversation.
func (c *call) repeatUnheard() error {
	before, err := c.predecessor()
	if err != nil || !before.Unheard || before.Session == "" || c.Reason != agent.AfterInterruption {
		return err
	}
	unheard, err := os.ReadFile(c.before(store.PromptFile))
	if err != nil {
		return err
	}
	return store.Write(c.file(store.PromptFile), unheard)
}

// recordPlace notes who makes the call and where, for the activities that follow.
func (c *call) recordPlace(checkout workspace.Checkout) error {
	if c.Substitute != nil {
		if err := store.WriteJSON(c.file(store.SeatFile), c.seat); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(c.scratch(), store.DirMode); err != nil {
		return err
	}
	return store.Write(c.file(store.LeaseFile), []byte(checkout.Dir()))
}

// agentJob is the job that runs the CLI, with its limits but without a sandbox.
func (a *Activities) agentJob(c *call, request provider.Request, invocation provider.Invocation) (proc.Job, error) {
	job := proc.Job{
		Argv: invocation.Argv, Dir: cmp.Or(invocation.Dir, request.Checkout), Stdin: c.file(store.PromptFile),
		EnvFile: c.folder.Env(), MoreEnvFile: c.folder.ProviderEnv(c.seat.Provider), SecretsFile: c.folder.SecretsFile(),
		Unset: request.Provider.Unset, Set: append(invocation.Env, scratchVariable+"="+request.Scratch),
		Limits: c.spec.LimitsOf(c.Key.Kind), StopFile: c.folder.Path(store.StopFile),
		Manual: c.native(), Host: c.host, Ephemeral: invocation.Ephemeral,
	}
	if c.Time > 0 {
		job.Limits.Timeout = min(job.Limits.Timeout, c.Time)
	}
	for _, semaphore := range []proc.Semaphore{
		{Dir: a.Home.Path("gates", "of-"+c.seat.Provider), Width: request.Provider.MaxCalls},
		{Dir: a.Home.Path("gates", "all"), Width: c.spec.MaxCalls},
	} {
		if semaphore.Width > 0 && !job.Manual {
			job.Semaphores = append(job.Semaphores, semaphore)
		}
	}
	job.NeedsPermit = len(job.Semaphores) > 0
	if invocation.Prompt == "" {
		return job, nil
	}
	job.Stdin = c.file(store.StdinFile)
	if err := os.MkdirAll(job.Dir, store.DirMode); err != nil {
		return job, err
	}
	return job, store.Write(job.Stdin, []byte(invocation.Prompt))
}

// sandboxAgent puts the job in the run's sandbox, in which the CLI can also keep its own state.
func (a *Activities) sandboxAgent(
	c *call, job *proc.Job, checkout workspace.Checkout, invocation provider.Invocation,
) error {
	shell, err := store.ReadJSON[proc.Environment](c.folder.Env())
	if err != nil {
		return err
	}
	sandbox, err := a.looseSandbox(c.spec, shell, checkout, c.scratch(), c.job)
	if err != nil {
		return err
	}
	sandbox.Shared = append(sandbox.Shared, invocation.State...)
	sandbox.Guarded = append(sandbox.Guarded, invocation.Guarded...)
	program := c.spec.Providers[c.seat.Provider].Command[0] // the job may start it through a bridge
	if !c.Key.Kind.HasShell() {
		sandbox.CloseDownloads(shell, program, slices.Concat(c.spec.Sandbox.Writable, invocation.State))
	}
	sandbox.Lent = append(sandbox.Lent, program, invocation.Dir)
	sandbox.Own = append(sandbox.Own, invocation.Own...)
	job.Sandbox = sandbox
	return nil
}
