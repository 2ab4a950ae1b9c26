package workflows

import (
	"cmp"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// builder has the steps that every workflow which builds or judges a commit is made of.
type builder struct {
	*runner
	// reportsObstacles makes a failed set-up the run's result, instead of something to wait for.
	reportsObstacles bool
	// aside, if set, is the commit of each step, in place of the build's own.
	aside string
}

// step names a new step in a seat's build checkout or, with no seat, in that of the checks.
func (b builder) step(what, seat string) activities.Step {
	b.Build.Steps++
	return activities.Step{
		Run: b.in.Run, Name: build.StepName(what, cmp.Or(b.in.Part, "run"), b.Build.Steps),
		Seat: seat, Stage: b.Build.Stage, Base: b.Build.Base, Commit: b.head(),
	}
}

func (b builder) head() string { return cmp.Or(b.aside, b.Build.Head()) }

func (b builder) summary() string {
	return fmt.Sprintf("%s %.10s", cmp.Or(b.Build.Stage, string(b.Build.Purpose)), b.head())
}

func (b builder) standing() plan.Standing { return plan.Assess(b.Build, b.Waivers) }

// review has the workers that did not write the commit hold it to its criteria.
func (b builder) review(ctx workflow.Context) {
	b.dropGaps(run.KindVerify) // they were of an earlier commit
	b.forEachSeat(ctx, b.in.Seats.Besides(run.Executor), func(ctx workflow.Context, seat run.Seat) {
		req := newRequest(seat, run.KindVerify)
		if b.ask(ctx, req) {
			b.Build.Reviews = append(b.Build.Reviews, req.reply.Review)
		}
	})
}

// merge joins commits two at a time, and reports false if the run was halted first.
func (b builder) merge(ctx workflow.Context, commits []string) (string, bool) {
	merged := commits[0]
	for _, theirs := range commits[1:] {
		merged = b.mergeTwo(ctx, merged, theirs)
		if b.halted != nil {
			return "", false
		}
	}
	return merged, true
}

// mergeTwo leaves a conflict to the user, and tries again after each resume.
func (b builder) mergeTwo(ctx workflow.Context, ours, theirs string) string {
	request := activities.MergeRequest{Ours: ours, Theirs: theirs}
	for {
		result, done := retryUntilHalted(ctx, b.runner, func() (activities.Committed, error) {
			request.Step = b.step("merge", "")
			return execute(ctx, activities.Merge, fmt.Sprintf("%.10s and %.10s", ours, theirs), request)
		})
		if !done || result.Commit != "" {
			return result.Commit
		}
		b.waitFor(ctx, control.Wait{For: run.ForConflict, Obstacle: result.Conflict})
		if b.halted != nil {
			return ""
		}
		request.Resolved = true
	}
}

// branch puts a commit on the branch of this stage, or else of the result, in place of the one that replaces names.
func (b builder) branch(ctx workflow.Context, commit, replaces string) bool {
	target := activities.Target{Run: b.in.Run, Stage: b.Build.Stage}
	request := activities.BranchRequest{Target: target, Commit: commit, Replaces: replaces}
	_, done := retryUntilHalted(ctx, b.runner, func() (struct{}, error) {
		summary := fmt.Sprintf("%s at %.10s", cmp.Or(b.Build.Stage, "the result"), commit)
		return execute(ctx, activities.Branch, summary, request)
	})
	return done
}
