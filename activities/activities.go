// Package activities holds the side effects of a run. Each can be repeated: Temporal
// runs it again when the worker dies, and it then attaches to what was already done.
//
// Its exported names serve package workflows; they are no supported API.
package activities

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/synod/synod/internal/pool/hosting"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Activities carries what every activity needs.
type Activities struct {
	Home store.Home
	// Executable is a synod binary that stays in place, from which supervisors are started.
	Executable string
	// Pool is set on a pool's worker.
	Pool *hosting.Host

	working atomic.Int64
}

// Working reports whether some activity is under way.
func (a *Activities) Working() bool { return a.working.Load() > 0 }

// Target names the run, or the stage, that an activity is about.
type Target struct {
	Run   string `json:"run"`
	Stage string `json:"stage,omitempty"`
}

// State is a run with its loop's state. It goes to local activities only, whose input stays out of the history.
type State struct {
	Run      string
	Part     string
	Progress *state.Progress
}

// SpecRef names a run's spec.
type SpecRef struct {
	Run  string  `json:"run"`
	Spec run.Ref `json:"spec"`
}

// Intake proves that the run's folder is on this machine and holds what was frozen.
func (a *Activities) Intake(_ context.Context, in SpecRef) error {
	folder := a.Home.Run(in.Run)
	spec, err := store.GetJSON[frozen.Spec](folder, in.Spec)
	if err != nil {
		return err
	}
	_, err = folder.Get(spec.Templates)
	return err
}

// Milestone is a checkpoint of a run.
type Milestone struct {
	Run string `json:"run"`
	run.Checkpoint
}

// Checkpoint records a milestone in a file of its own.
func (a *Activities) Checkpoint(_ context.Context, m Milestone) error {
	name := string(m.Phase)
	if m.Worker != "" {
		name = fmt.Sprintf("%s.%s", m.Phase, m.Worker)
	}
	return store.WriteJSON(a.Home.Run(m.Run).Path(store.CheckpointsDir, name+".json"), m.Checkpoint)
}

// withObjects does a thing once more if it has failed and the repository had lost objects of the run, as to a `git gc --prune=now`.
func withObjects[T any](ctx context.Context, folder store.Folder, spec *frozen.Spec, do func() (T, error)) (T, error) {
	result, err := do()
	switch {
	case err == nil || ctx.Err() != nil || errors.Is(err, errLost) || errors.Is(err, hosting.ErrMoved):
		return result, err
	case !store.Exists(spec.Repository.Root):
		return result, fmt.Errorf("the repository at %s is gone", spec.Repository.Root)
	case workspace.OpenFor(folder, spec.Repository).Recover(ctx, folder) != nil:
		return result, err
	default:
		return do()
	}
}
