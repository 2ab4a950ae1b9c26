package workflows

import (
	"cmp"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// handleObstacle waits for the user if a step has failed for a reason that is not the executor's, and reports whether
// it did.
func (b builder) handleObstacle(ctx workflow.Context, obstacle control.Obstacle, err error) bool {
	if err != nil {
		obstacle.Detail = cause(err)
	}
	if obstacle.Detail == "" {
		return false
	}
	if b.reportsObstacles {
		b.Build.Reason = obstacle.Detail
		b.Build.Log = obstacle.Log
	} else if b.halted == nil {
		b.waitFor(ctx, control.Wait{For: run.ForSetup, Obstacle: obstacle})
	}
	return true
}

// setUp reports whether the build checkout is ready.
func (b builder) setUp(ctx workflow.Context, seat string) bool {
	return b.setUpFor(ctx, activities.Step{Seat: seat})
}

// setUpFor is setUp with the seat, the commit and the Keep of wanted. Its commit is by default the build's.
func (b builder) setUpFor(ctx workflow.Context, wanted activities.Step) bool {
	var timer retryTimer
	for {
		obstacle, err := b.trySetUp(ctx, wanted)
		worthRetrying := obstacle.Transient && !b.reportsObstacles
		obstacle.Transient = false
		if !worthRetrying || !timer.pause(ctx, b.runner, control.Wait{Obstacle: obstacle}, setupRetries) {
			return !b.handleObstacle(ctx, obstacle, err)
		}
		if b.halted != nil || b.stageHeld() {
			return false
		}
	}
}

func (b builder) trySetUp(ctx workflow.Context, wanted activities.Step) (control.Obstacle, error) {
	return retryIfLost(func() (control.Obstacle, error) {
		step := b.step("setup", wanted.Seat)
		step.Commit = cmp.Or(wanted.Commit, step.Commit)
		step.Keep = wanted.Keep
		step.Fresh = b.Build.Purpose == build.OfResult && b.Build.Steps == 1
		return execute(ctx, activities.Setup, b.summary(), step)
	})
}

// check is the phase that gets a receipt for each of the commit's checks, and then the proof of its tests.
// It comes again after an obstacle, and after a hook has rewritten the commit.
func (b builder) check(ctx workflow.Context) error {
	finished := b.runChecks(ctx)
	if !finished && !b.reportsObstacles {
		b.next = b.Phase
	}
	return nil
}

func (b builder) runChecks(ctx workflow.Context) bool {
	list, err := execute(ctx, activities.ListChecks, b.summary(), activities.CheckListRequest{
		Run: b.in.Run, Purpose: b.Build.Purpose, Stage: b.Build.Stage, Base: b.Build.Base, Commit: b.Build.Head(),
		Approval: b.Approval, Contract: b.Supervision.Contract, Releases: b.releases(),
	})
	if b.handleObstacle(ctx, control.Obstacle{}, err) {
		return false
	}
	b.Build.Criteria = list.Criteria
	b.Build.OutOfScope = list.OutOfScope
	b.Build.Suspects = list.Suspects
	b.takeTree(ctx, list)
	if len(list.Checks) == 0 && b.Build.Purpose == build.OfBaseline {
		return b.setUp(ctx, "")
	}
	for i, id := range list.Checks {
		if slices.ContainsFunc(b.Build.Receipts, func(p build.CheckResult) bool { return p.Check == id }) {
			continue
		}
		result, ran := b.runCheck(ctx, list, i, b.failedBefore(id))
		rewritten := ran && b.takeRewrite(ctx, result)
		if ran && !rewritten && !result.Passed && !build.IsRetest(id) { // a finding that shows at times is not fixed
			result, ran = b.runCheck(ctx, list, i, true)
			rewritten = ran && b.takeRewrite(ctx, result)
		}
		if !ran || rewritten {
			return false
		}
		result.Rewrite = nil // the build has noted it
		b.Build.Receipts = append(b.Build.Receipts, result)
		b.keepFailure(result)
		b.changed()
	}
	return b.proveTests(ctx, list.Commands)
}

// runCheck restores the build checkout first, so that no check sees what another has left.
func (b builder) runCheck(
	ctx workflow.Context, list activities.CheckList, index int, again bool,
) (build.CheckResult, bool) {
	ready := false
	result, err := retryIfLost(func() (build.CheckResult, error) {
		ready = b.mayStart(ctx) && b.setUp(ctx, "")
		if !ready {
			return build.CheckResult{}, nil
		}
		request := activities.CheckRequest{Step: b.step("check", ""), Commands: list.Commands, Index: index, Again: again}
		request.KeepEdits = b.keepsHookEdits()
		return execute(ctx, activities.Check, list.Title(index)+" on "+b.summary(), request)
	})
	return result, ready && !b.handleObstacle(ctx, control.Obstacle{}, err)
}
