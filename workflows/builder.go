package workflows

import (
	"cmp"
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// builder has the steps that everything which builds or judges a commit is made of.
type builder struct{ *runner }

// step names a new step in a seat's workshop or, with no seat, in that of the checks.
func (b builder) step(what, seat string) activities.Step {
	b.Build.Steps++
	return activities.Step{
		Run: b.in.Run, Name: fmt.Sprintf("%s.%s.%d", what, cmp.Or(b.in.Part, "run"), b.Build.Steps),
		Seat: seat, Stage: b.Build.Stage, Base: b.Build.Base, Commit: b.Build.Head(),
	}
}

func (b builder) about() string {
	return fmt.Sprintf("%s %.10s", cmp.Or(b.Build.Stage, string(b.Build.Purpose)), b.Build.Head())
}

// obstructed waits for the user if a step has failed for a reason that is not the executor's, and reports whether it did.
func (b builder) obstructed(ctx workflow.Context, obstacle control.Obstacle, err error) bool {
	if err != nil {
		obstacle.Detail = cause(err)
	}
	if obstacle.Detail == "" {
		return false
	}
	if b.loop == run.WorkflowCheck { // to find that out is all that it is for
		b.Build.Reason, b.Build.Log = obstacle.Detail, obstacle.Log
	} else if b.halted == nil {
		b.waitFor(ctx, control.Wait{For: run.ForSetup, Obstacle: obstacle})
	}
	return true
}

// insist repeats a step until it works, or the run ends.
func insist[Result any](ctx workflow.Context, b builder, step func() (Result, error)) (Result, bool) {
	for {
		result, err := step()
		if !b.obstructed(ctx, control.Obstacle{}, err) || b.halted != nil {
			return result, err == nil
		}
	}
}

// setUp reports whether the workshop is ready.
func (b builder) setUp(ctx workflow.Context, seat string) bool {
	obstacle, err := retryIfLost(func() (control.Obstacle, error) {
		step := b.step("setup", seat)
		step.Fresh = b.Build.Purpose == build.OfResult && b.Build.Steps == 1
		return execute(ctx, activities.Setup, b.about(), step)
	})
	return !b.obstructed(ctx, obstacle, err)
}

// check is the phase that gets a receipt for each of the commit's checks.
// It comes again after an obstacle, and after a hook has rewritten the commit.
func (b builder) check(ctx workflow.Context) error {
	if !b.runChecks(ctx) && b.loop != run.WorkflowCheck {
		b.next = b.Phase
	}
	return nil
}

func (b builder) runChecks(ctx workflow.Context) bool {
	list, err := execute(ctx, activities.ListChecks, b.about(), activities.CheckListRequest{
		Run: b.in.Run, Purpose: b.Build.Purpose, Stage: b.Build.Stage, Base: b.Build.Base, Commit: b.Build.Head(), Approval: b.Approval,
		Contract: b.Supervision.Contract,
	})
	if b.obstructed(ctx, control.Obstacle{}, err) {
		return false
	}
	b.Build.Criteria, b.Build.Suspects = list.Criteria, list.Suspects
	b.takeTree(ctx, list)
	if len(list.Checks) == 0 && b.Build.Purpose == build.OfBaseline {
		return b.setUp(ctx, "")
	}
	for i, id := range list.Checks {
		if slices.ContainsFunc(b.Build.Receipts, func(p build.CheckResult) bool { return p.Check == id }) {
			continue
		}
		proof, ran := b.runCheck(ctx, list, i, b.failedBefore(id))
		rewritten := ran && b.takeRewrite(ctx, proof)
		if ran && !rewritten && !proof.Passed {
			proof, ran = b.runCheck(ctx, list, i, true)
			rewritten = ran && b.takeRewrite(ctx, proof)
		}
		if !ran || rewritten {
			return false
		}
		proof.Rewrite = nil // the build has noted it
		b.Build.Receipts = append(b.Build.Receipts, proof)
		b.keepFailure(proof)
		b.changed()
	}
	return true
}

// runCheck restores the workshop first, so that no check sees what another has left.
func (b builder) runCheck(ctx workflow.Context, list activities.CheckList, index int, again bool) (build.CheckResult, bool) {
	ready := false
	proof, err := retryIfLost(func() (build.CheckResult, error) {
		if ready = b.mayStart(ctx) && b.setUp(ctx, ""); !ready {
			return build.CheckResult{}, nil
		}
		order := activities.CheckRequest{Step: b.step("check", ""), Commands: list.Commands, Index: index, Again: again}
		order.KeepEdits = b.keepsHookEdits()
		return execute(ctx, activities.Check, list.Checks[index]+" on "+b.about(), order)
	})
	return proof, ready && !b.obstructed(ctx, control.Obstacle{}, err)
}

func (b builder) standing() plan.Standing { return plan.Assess(b.Build, b.Waivers) }

// review has the workers that did not write the commit hold it to its criteria.
func (b builder) review(ctx workflow.Context) {
	b.forget(run.KindVerify) // they were of an earlier commit
	b.together(ctx, b.in.Seats.Besides(run.Executor), func(ctx workflow.Context, seat run.Seat) {
		if e := (&callRequest{seat: seat, subject: activities.CallSubject{Kind: run.KindVerify}}); b.consult(ctx, e) {
			b.Build.Reviews = append(b.Build.Reviews, e.reply.Review)
		}
	})
}

// merge joins commits two at a time, and leaves a conflict to the user.
func (b builder) merge(ctx workflow.Context, commits []string) (string, bool) {
	merged := commits[0]
	for _, theirs := range commits[1:] {
		order := activities.MergeRequest{Ours: merged, Theirs: theirs}
		for merged = ""; merged == ""; order.Resolved = true {
			result, done := insist(ctx, b, func() (activities.Committed, error) {
				order.Step = b.step("merge", "")
				return execute(ctx, activities.Merge, fmt.Sprintf("%.10s and %.10s", order.Ours, theirs), order)
			})
			if merged = result.Commit; done && merged == "" {
				b.waitFor(ctx, control.Wait{For: run.ForConflict, Obstacle: result.Conflict})
			}
			if b.halted != nil {
				return "", false
			}
		}
	}
	return merged, true
}

// branch puts a commit on the branch of this stage, or else of the result, in place of the one that replaces names.
func (b builder) branch(ctx workflow.Context, commit, replaces string) bool {
	target := activities.Target{Run: b.in.Run, Stage: b.Build.Stage}
	order := activities.BranchRequest{Target: target, Commit: commit, Replaces: replaces}
	_, done := insist(ctx, b, func() (struct{}, error) {
		return execute(ctx, activities.Branch, fmt.Sprintf("%s at %.10s", cmp.Or(b.Build.Stage, "the result"), commit), order)
	})
	return done
}
