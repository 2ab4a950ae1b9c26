// Package activities holds the side effects of a run. Each can be repeated: Temporal
// runs it again when the worker dies, and it then attaches to what was already done.
//
// handles.go lists the activities and register.go binds them. The files named call_* are the steps of one agent
// call, analysis_* those of a review or another analysis, and build_* those that plan, check and commit.
//
// Its exported names serve package workflows; they are no supported API.
package activities

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/synod/synod/internal/pool/hosting"
	"github.com/synod/synod/internal/recorder"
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
	// Lent are the working trees that the user has been given, for Stop.
	Lent []string `json:"lent,omitempty"`
}

// State is a run with its loop's state. It goes to local activities only, whose input stays out of the history.
type State struct {
	Run      string
	Part     string
	Progress *state.Progress
}

func (a *Activities) texts(s State) (*recorder.Texts, error) {
	return recorder.Load(a.Home.Run(s.Run), s.Part, s.Progress)
}

// retryIfObjectsLost runs do once more if it has failed and the run's git objects could be recovered.
// The repository can lose them to a `git gc --prune=now`.
func retryIfObjectsLost[T any](
	ctx context.Context, folder store.Folder, spec *frozen.Spec, do func() (T, error),
) (T, error) {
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
