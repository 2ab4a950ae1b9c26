package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
)

// takeKept starts the stage from an earlier run's commit, so that the executor is called only if that falls short.
func (s stage) takeKept(ctx workflow.Context) {
	kept := s.Build.Kept
	if kept == nil || s.halted != nil || !hasOlderChange(ctx, "kept-stages") {
		return
	}
	moved, done := retryUntilHalted(ctx, s.runner, func() (activities.Moved, error) {
		request := activities.KeepRequest{Step: s.builder.step("keep", ""), Kept: *kept}
		return execute(ctx, activities.KeepCommit, s.builder.summary(), request)
	})
	if !done {
		return
	}
	if moved.Commit == "" {
		s.AddNote("Stage %s could not keep commit %.10s of run %s, since %s. It is built anew.",
			s.Build.Stage, kept.Commit, kept.Run, moved.Lost)
		s.Build.Kept = nil
		return
	}
	s.Build.MoveTo(moved.Commit)
	if s.builder.branch(ctx, moved.Commit, "") {
		s.next = run.PhaseChecks
	}
}
