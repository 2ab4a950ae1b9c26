package activities

import (
	"context"
	"os"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/forecast"
	"github.com/synod/synod/internal/store"
)

// PreviewPrompt returns the prompt of one of a run's opening calls, written by the same code as in the run.
// It starts no agent.
func (a *Activities) PreviewPrompt(ctx context.Context, id string, opening forecast.Opening) ([]byte, error) {
	key, build := opening.Key, opening.Progress.Build
	current := State{Run: id, Progress: opening.Progress}
	input, err := a.WriteCallInput(ctx, CallInputRequest{current, CallSubject{Kind: key.Kind}})
	if err != nil {
		return nil, err
	}
	in := agent.Call{Run: id, Key: key, Input: input, Base: build.Base, Commit: build.Head()}
	return withCall(ctx, a, in, func(c *call) ([]byte, error) {
		sandbox, err := c.previewSandbox(ctx)
		if err != nil {
			return nil, err
		}
		// A dry run keeps the objects of its snapshot out of the repository.
		c.source, err = c.source.Untouched(c.folder.Path(store.ObjectsDir))
		if err != nil {
			return nil, err
		}
		request, err := c.request(ctx, a.Executable, c.spec.Repository.Root, sandbox)
		if err != nil {
			return nil, err
		}
		request.Checkout = "(its checkout)"
		if _, err := c.storePrompt(ctx, answer.For(c.spec, key.Kind), request); err != nil {
			return nil, err
		}
		return os.ReadFile(c.file(store.PromptFile))
	})
}

// previewSandbox takes this machine's sandbox for that of a pool's host, which a dry run never has.
func (c *call) previewSandbox(ctx context.Context) (run.SandboxConfig, error) {
	if c.spec.Pool == nil || !c.spec.NeedsSandbox() {
		return c.sandbox()
	}
	shell, err := store.ReadJSON[proc.Environment](c.folder.Env())
	if err != nil {
		return run.SandboxConfig{}, err
	}
	return proc.FindSandbox(ctx, shell)
}
