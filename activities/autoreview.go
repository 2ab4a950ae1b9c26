package activities

import (
	"context"
	"time"

	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/autoreview/queue"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/text"
)

// The activities of the workflow that reviews a branch's commits.
const (
	StartAutoReview Activity[autoreview.Key, autoreview.Start] = "start-auto-review"
	AwaitAutoReview Activity[autoreview.Review, None]          = "await-auto-review"
)

func (a *Activities) registerAutoReview(r Registry) {
	register(r, StartAutoReview, withHeartbeat(a, a.StartAutoReview))
	register(r, AwaitAutoReview, void(a.AwaitAutoReview))
}

// StartAutoReview starts the review of a branch's waiting commits, if the budget has room. Intake runs in a process
// of its own, with the environment of the last commit. Its failures go into the repository's log, not the history.
func (a *Activities) StartAutoReview(ctx context.Context, key autoreview.Key) (autoreview.Start, error) {
	pending, found := queue.Find(a.Home, key)
	if !found {
		return autoreview.Start{}, nil
	}
	start, err := runIntake[autoreview.Start](ctx, a, pending.Shell, nil, autoreview.StartCommand, string(key))
	if err == nil || ctx.Err() != nil {
		return start, err
	}
	reason := text.Clip(text.Line(secret.In(pending.Shell...).Text(err.Error())), maxMessage)
	notice := queue.Notice{Kind: queue.Failed, Reason: reason, Next: "see `synod doctor`, and commit again"}
	return autoreview.Start{}, queue.Drop(ctx, a.Home, pending, notice)
}

// AwaitAutoReview returns once a review is no longer at work, and has charged it to the day's budget.
// It does not count as work, which would keep the machine awake while the run waits for a usage limit.
func (a *Activities) AwaitAutoReview(ctx context.Context, review autoreview.Review) error {
	const lookEvery = 500 * time.Millisecond
	go heartbeat(ctx)
	atWork := func() bool {
		current, err := a.Home.Run(review.Run).Recent()
		return err == nil && queue.AtWork(a.Home, current)
	}
	for atWork() {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(lookEvery):
		}
	}
	// Failing this, the next start charges it, or reports what is wrong with the log.
	_ = queue.Update(ctx, a.Home, review.Key, func(log *queue.Log) error {
		log.Settle()
		return nil
	})
	return nil
}
