package workflows

import (
	"time"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/autoreview"
)

// maxAutoReviewEvents keeps the history short on a branch that is never quiet.
const maxAutoReviewEvents = 1000

// autoReviewer waits for one branch to be quiet.
type autoReviewer struct {
	autoreview.Input
	commits workflow.ReceiveChannel
	// waitsFor is the timer's summary.
	waitsFor string
}

// AutoReview reviews a branch once its commits have stopped coming, and ends when none is left to review.
// It is no run: synod's post-commit hook starts it with a signal, and each review is a run of its own.
func AutoReview(ctx workflow.Context, in autoreview.Input) error {
	r := &autoReviewer{Input: in, commits: workflow.GetSignalChannel(ctx, autoreview.SignalCommit)}
	for r.takeCommits(ctx); !r.Due.IsZero(); r.takeCommits(ctx) {
		info := workflow.GetInfo(ctx)
		if info.GetContinueAsNewSuggested() || info.GetCurrentHistoryLength() > maxAutoReviewEvents {
			return workflow.NewContinueAsNewError(ctx, autoreview.Workflow, r.Input)
		}
		if err := r.step(ctx); err != nil {
			return err
		}
	}
	return nil
}

// takeCommits starts the quiet period anew if there has been a commit.
func (r *autoReviewer) takeCommits(ctx workflow.Context) {
	var commit autoreview.Commit
	for r.commits.ReceiveAsync(&commit) {
		r.Due = now(ctx).Add(commit.Quiet)
		r.waitsFor = "the branch's quiet period"
	}
}

func (r *autoReviewer) step(ctx workflow.Context) error {
	if left := r.Due.Sub(now(ctx)); left > 0 {
		return r.wait(ctx, left)
	}
	start, err := execute(ctx, activities.StartAutoReview, "start the review", r.Key)
	if err != nil {
		return err
	}
	if !start.Busy {
		r.Due = start.Tomorrow
		r.waitsFor = "tomorrow's budget"
	}
	if start.Run == "" {
		return nil
	}
	_, err = execute(ctx, activities.AwaitAutoReview, "run "+start.Run, autoreview.Review{Key: r.Key, Run: start.Run})
	return err
}

// wait ends early at a commit. That also ends a wait for the budget, which may have been raised.
func (r *autoReviewer) wait(ctx workflow.Context, length time.Duration) error {
	ctx, cancel := workflow.WithCancel(ctx)
	defer cancel()
	timer := workflow.NewTimerWithOptions(ctx, length, workflow.TimerOptions{Summary: r.waitsFor})
	if err := workflow.Await(ctx, func() bool { return timer.IsReady() || r.commits.Len() > 0 }); err != nil {
		return err
	}
	return ctx.Err()
}
