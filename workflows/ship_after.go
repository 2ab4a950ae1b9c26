package workflows

import (
	"cmp"
	"fmt"
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

const (
	// slowestLook is the longest pause between two looks at an awaited run.
	slowestLook = 30 * time.Second
	// looksPerPhase ends the phase now and then, so that a long wait can continue in a new history.
	looksPerPhase = 200
)

// withAwaitedRun puts the wait for another run before the planning, in a ship that was started after an open one.
func (s ship) withAwaitedRun(phases []phase) []phase {
	if s.in.Policy.After == "" {
		return phases
	}
	return append([]phase{phases[0], {run.PhaseQueued, s.awaitRun}}, phases[1:]...)
}

// awaitRun looks at the awaited run until it has ended, and then makes its result this run's starting commit.
func (s ship) awaitRun(ctx workflow.Context) error {
	wait := control.Wait{For: run.ForRun, Obstacle: control.Obstacle{Detail: s.in.Policy.After}}
	pause := cmp.Or(s.in.Policy.Backoff, time.Second)
	if s.IsOpen(wait) {
		pause = slowestLook
	}
	for range looksPerPhase {
		awaited, done := retryUntilHalted(ctx, s.runner, func() (activities.Awaited, error) {
			return execute(ctx, activities.TakeAwaited, s.in.Policy.After, activities.Target{Run: s.in.Run})
		})
		switch {
		case !done || s.halted != nil:
			return nil
		case awaited.Failure != "":
			return fmt.Errorf("nothing was started, since %s", awaited.Failure)
		case awaited.NeedsPerson && s.in.Policy.CI:
			return fmt.Errorf("under --ci nothing waits for a person, and run %s does", s.in.Policy.After)
		case awaited.Commit != "":
			s.Build.Base = awaited.Commit
			s.changeControls(ctx, control.Change{Closes: []control.Wait{wait}})
			return nil
		case !s.IsOpen(wait):
			s.changeControls(ctx, control.Change{Opens: []control.Wait{wait}})
		}
		sleep(ctx, pause, "waits for run "+s.in.Policy.After, func() bool { return s.halted != nil || !s.IsOpen(wait) })
		pause = min(2*pause, slowestLook)
	}
	s.next = s.Phase
	return nil
}
