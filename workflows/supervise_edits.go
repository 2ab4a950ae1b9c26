package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// held reports whether the user has asked for the executor's checkout. Acceptance tests are frozen before they get it.
func (s supervision) held() bool {
	return slices.Contains(s.Held, s.Build.Stage) && s.Phase != run.PhaseTests
}

// lendCheckout gives the user the executor's checkout in place of a phase, and takes in their edits after a resume.
func (s supervision) lendCheckout(ctx workflow.Context) {
	s.next = s.Phase
	// A set-up that fails is no reason to keep the user out: they may be coming to fix it.
	place, ready := retryUntilHalted(ctx, s.runner, func() (control.Obstacle, error) {
		return execute(ctx, activities.Setup, s.builder.summary(), s.builder.step("setup", s.builder.executor().Name))
	})
	if !ready {
		return
	}
	s.waitFor(ctx, control.Wait{For: run.ForEdits, Obstacle: control.Obstacle{Dir: place.Dir}})
	committed := s.builder.commit(ctx, nil)
	if committed.Commit != "" {
		s.NoteEdits(committed.Commit, committed.Tree, committed.HandEdits)
		s.next = s.PhaseAfterEdits(s.in.Seats, s.turnsLeft())
	}
}
