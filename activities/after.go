package activities

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// TakeAwaited looks at the run that another waits for.
const TakeAwaited Activity[Target, Awaited] = "take-awaited"

// Awaited is how that run stands. While it is open, it has neither a Commit nor a Failure.
type Awaited struct {
	Commit string `json:"commit,omitempty"`
	// Failure says why it has left nothing to build on.
	Failure     string `json:"failure,omitempty"`
	NeedsPerson bool   `json:"needsPerson,omitempty"`
}

// TakeAwaited makes the awaited run's result, once there is one, the snapshot of the run that has waited for it.
func (a *Activities) TakeAwaited(ctx context.Context, t Target) (Awaited, error) {
	folder := a.Home.Run(t.Run)
	spec, err := folder.Spec()
	if err != nil {
		return Awaited{}, err
	}
	other := a.Home.Run(spec.Policy.After)
	awaited, err := other.Recent()
	if errors.Is(err, fs.ErrNotExist) {
		return Awaited{Failure: fmt.Sprintf("run %s has been deleted", other.ID)}, nil
	}
	if err != nil {
		return Awaited{}, err
	}
	if !awaited.State.Closed() {
		return Awaited{NeedsPerson: awaited.NeedsPerson()}, nil
	}
	if why := awaited.WhyNotToBuildOn(); why != "" {
		return Awaited{Failure: text.Clip(why, maxMessage)}, nil
	}
	source := workspace.OpenFor(folder, spec.Repository)
	if err := source.Recover(ctx, other); err != nil {
		return Awaited{}, err
	}
	snapshot, err := source.SnapshotAt(ctx, awaited.Commit)
	if err != nil {
		return Awaited{}, err
	}
	if err := source.Pin(ctx, folder, snapshot); err != nil {
		return Awaited{}, err
	}
	return Awaited{Commit: snapshot.Commit}, store.WriteJSON(folder.Path(store.AwaitedFile), snapshot)
}
