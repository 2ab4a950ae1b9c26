package activities

import (
	"context"
	"os"

	"github.com/synod/synod/internal/agent/answer"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// Rehearse returns the prompt of one of a run's opening calls, written by the same code as in the run. It starts nothing.
func (a *Activities) Rehearse(ctx context.Context, id string, opening plan.Opening) ([]byte, error) {
	key, build := opening.Key, opening.Progress.Build
	docket, err := a.Docket(ctx, DocketOrder{State{Run: id, Progress: opening.Progress}, Matter{Kind: key.Kind}})
	if err != nil {
		return nil, err
	}
	return withCall(ctx, a, run.Call{Run: id, Key: key, Docket: docket, Base: build.Base, Commit: build.Head()}, func(c *call) ([]byte, error) {
		sandbox, err := c.sandbox(ctx)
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
		if _, err := c.brief(ctx, answer.For(c.spec, key.Kind), request); err != nil {
			return nil, err
		}
		return os.ReadFile(c.file(store.PromptFile))
	})
}
