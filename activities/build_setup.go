package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/workspace"
)

// The shell's exit codes for a command that it cannot start, which no retry changes.
const exitNotExecutable, exitNotFound = 126, 127

// Setup leaves exactly the commit in the build checkout, and runs the set-up unless an earlier one is still valid.
// The Obstacle always names the checkout, and has a Detail if the set-up failed.
func (a *Activities) Setup(ctx context.Context, in Step) (control.Obstacle, error) {
	return withStep(ctx, a, in, func(s *step) (control.Obstacle, error) {
		place := control.Obstacle{Dir: s.checkout.Work()}
		contents := workspace.Contents{Commit: s.Commit, Base: s.Base, SetupConfig: s.setup}
		if s.job.Foreign(a.hostID()) {
			return place, errors.Join(fmt.Errorf("the set-up was %w with its host", errLost), s.job.Stop())
		}
		if !s.job.Defined() {
			if err := a.admit(ctx, s.folder); err != nil {
				return place, err
			}
			if err := s.learnIncluded(ctx); err != nil {
				return place, err
			}
			if ready, err := s.restore(ctx, contents); ready || err != nil {
				return place, err
			}
		}
		if contents.Setup != "" {
			exit, err := s.runCommand(ctx, build.Check{Run: contents.Setup, Parallel: true}, true)
			if err != nil {
				return place, err
			}
			failed := exit.Ending != proc.Exited || exit.Code != 0
			if failed && s.hasConflicts() { // the conflict may be in the very files that it reads
				contents.Setup = ""
			} else if failed {
				cause := cmp.Or(exit.Detail, fmt.Sprint("exit code ", exit.Code))
				place.Detail = fmt.Sprintf("the set-up failed on %.10s (%s)", s.Commit, cause)
				place.Log, _ = filepath.Rel(s.folder.Dir, s.job.Stdout())
				place.Transient = exit.Code != exitNotExecutable && exit.Code != exitNotFound
				return place, nil
			}
		}
		return place, s.checkout.Seal(ctx, contents)
	})
}

func (s *step) restore(ctx context.Context, contents workspace.Contents) (ready bool, err error) {
	if s.Keep && s.checkout.Holds(s.Commit) {
		return true, nil
	}
	if s.Fresh {
		if err := s.checkout.Discard(); err != nil {
			return false, err
		}
	}
	return s.checkout.Restore(ctx, contents)
}
