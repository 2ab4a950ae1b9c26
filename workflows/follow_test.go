package workflows

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	pulls "github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

const day = 24 * time.Hour

// followBench has a pull request whose state depends on the time that has passed.
type followBench struct {
	*bench
	in      Input
	began   time.Time
	polls   []time.Duration
	started []follow.StartRequest
	calls   int
	outcome func(follow.Active) follow.Outcome
}

func newFollowBench(pull func(elapsed time.Duration, poll *follow.Poll)) *followBench {
	b := &followBench{bench: newBench(), outcome: func(follow.Active) follow.Outcome { return follow.Outcome{} }}
	b.began = b.Now()
	b.in = input(run.Policy{Follow: run.FollowPolicy{Wanted: true, MaxRevisions: 3, Poll: time.Minute}})
	b.in.Progress = state.New(state.StartPoint{})
	b.in.Progress.Following.Head = "head"
	stub(b.bench, activities.PollPull, func(request activities.PollRequest) follow.Poll {
		b.polls = append(b.polls, b.elapsed())
		poll := follow.Poll{Status: pulls.PullOpen, Head: request.Head, Base: "base"}
		pull(b.elapsed(), &poll)
		return poll
	})
	stub(b.bench, activities.StartRun, func(request follow.StartRequest) follow.Result {
		b.started = append(b.started, request)
		return follow.Result{Run: fmt.Sprint("run", request.Number)}
	})
	stub(b.bench, activities.TrackRun, func(active follow.Active) follow.Outcome { return b.outcome(active) })
	stub(b.bench, activities.Dispatch, func(agent.Call) bool { b.calls++; return true })
	return b
}

func (b *followBench) elapsed() time.Duration { return b.Now().Sub(b.began).Round(time.Second) }

func (b *followBench) run(t *testing.T) {
	t.Helper()
	b.ExecuteWorkflow(Follow, b.in)
	require.NoError(t, b.GetWorkflowError())
}

func mergedAfter(length, elapsed time.Duration, poll *follow.Poll) {
	if elapsed >= length {
		poll.Status = pulls.PullMerged
	}
}

func TestFourteenDaysOfWaitingCallNoAgent(t *testing.T) {
	b := newFollowBench(func(elapsed time.Duration, poll *follow.Poll) { mergedAfter(14*day, elapsed, poll) })
	b.in.Policy.Follow.Poll = 5 * time.Minute
	midway := b.statusAfter(t, 7*day)
	b.run(t)
	require.Equal(t, run.Waiting, midway.State)
	require.Equal(t, run.ForPull, midway.WaitingFor)
	require.Equal(t, run.Done, b.final.Outcome)
	require.GreaterOrEqual(t, b.elapsed(), 14*day)
	require.Zero(t, b.calls)
	require.Empty(t, b.started)
	require.Less(t, len(b.polls), 420, "a quiet pull request is polled ten times less often")
	require.Less(t, run.Size(b.final), 1000, "the state does not grow")
}

func TestAFollowerKeepsItsHistoryShort(t *testing.T) {
	b := newFollowBench(func(_ time.Duration, poll *follow.Poll) { poll.Conflicts = []string{"a.go"} })
	b.RegisterDelayedCallback(func() { b.SetCurrentHistoryLength(maxFollowEvents + 1) }, time.Hour)
	b.ExecuteWorkflow(Follow, b.in)
	continued, ok := errors.AsType[*workflow.ContinueAsNewError](b.GetWorkflowError())
	require.True(t, ok)
	var next Input
	require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(continued.Input, &next))
	require.Equal(t, "run1", next.Progress.Following.Active.Run)
	require.Equal(t, 1, next.Progress.Following.Revisions)
}

func TestAnExpiredLoginARateLimitAndAnOutageWaitAndSaySo(t *testing.T) {
	var b *followBench
	b = newFollowBench(func(elapsed time.Duration, poll *follow.Poll) {
		switch {
		case elapsed < time.Hour:
			poll.Trouble = follow.Trouble{Cause: follow.Login}
		case elapsed < 2*time.Hour:
			poll.Trouble = follow.Trouble{Cause: follow.RateLimit, Until: b.began.Add(2 * time.Hour)}
		case elapsed >= 3*time.Hour && elapsed < 5*time.Hour:
			poll.Trouble = follow.Trouble{Cause: follow.Failure}
		}
		mergedAfter(6*time.Hour, elapsed, poll)
	})
	want := map[time.Duration]run.WaitReason{
		30 * time.Minute: run.ForLogin, 90 * time.Minute: run.ForLimit, 150 * time.Minute: run.ForPull,
		195 * time.Minute: run.ForPull, 290 * time.Minute: run.ForSetup, 330 * time.Minute: run.ForPull,
	}
	got := map[time.Duration]*Status{}
	for at := range want {
		got[at] = b.statusAfter(t, at)
	}
	b.run(t)
	for at, reason := range want {
		require.Equal(t, reason, got[at].WaitingFor, at)
	}
	limited := 0
	for _, at := range b.polls {
		if at >= time.Hour && at < 2*time.Hour {
			limited++
		}
	}
	require.Equal(t, 1, limited, "nothing is sent until the limit has ended")
}

func TestAPushBySomebodyElseCancelsTheRevisionAndAsks(t *testing.T) {
	b := newFollowBench(func(elapsed time.Duration, poll *follow.Poll) {
		if elapsed < time.Hour {
			poll.Conflicts = []string{"a.go"}
		} else {
			poll.Head = "theirs"
		}
		mergedAfter(day, elapsed, poll)
	})
	b.OnRequestCancelExternalWorkflow(mock.Anything, "run1", "").Return(nil).Once()
	b.outcome = func(active follow.Active) follow.Outcome {
		return follow.Outcome{Closed: active.Cancelled, Needs: "waiting for approval"}
	}
	approving, asking := b.statusAfter(t, 30*time.Minute), b.statusAfter(t, 2*time.Hour)
	b.signalAfter(3*time.Hour, run.SignalAnswer, control.AnswerQuestion{Question: "q1", Text: "do not continue"})
	askingAgain := b.statusAfter(t, 4*time.Hour)
	b.signalAfter(5*time.Hour, run.SignalAnswer, control.AnswerQuestion{Question: "q2", Text: follow.Continue})
	b.run(t)
	b.AssertExpectations(t)
	require.Equal(t, run.ForOwnRun, approving.WaitingFor)
	require.Equal(t, run.ForAnswer, asking.WaitingFor)
	require.Equal(t, run.ForAnswer, askingAgain.WaitingFor)
	require.Equal(t, "theirs", b.final.Following.Head)
	require.Len(t, b.started, 1)
}

func TestAFollowersRunsShareItsBudget(t *testing.T) {
	b := newFollowBench(func(elapsed time.Duration, poll *follow.Poll) {
		poll.Conflicts = []string{"a.go"}
		mergedAfter(day, elapsed, poll)
	})
	b.in.Progress.Budget.Limit.USD = 5
	b.outcome = func(active follow.Active) follow.Outcome {
		return follow.Outcome{Closed: true, Pushed: active.Run, Spent: run.Amount{USD: 3}}
	}
	spent := b.statusAfter(t, time.Hour)
	b.signalAfter(2*time.Hour, run.SignalResume, control.Resume{BudgetUSD: 100})
	b.run(t)
	require.Equal(t, run.ForBudget, spent.WaitingFor)
	var given []float64
	for _, request := range b.started {
		given = append(given, request.Budget.USD)
	}
	require.Equal(t, []float64{5, 2, 94}, given)
}

func TestCancellingAFollowerCancelsItsRun(t *testing.T) {
	b := newFollowBench(func(_ time.Duration, poll *follow.Poll) { poll.Conflicts = []string{"a.go"} })
	b.OnRequestCancelExternalWorkflow(mock.Anything, "run1", "").Return(nil).Once()
	b.RegisterDelayedCallback(b.CancelWorkflow, time.Hour)
	b.ExecuteWorkflow(Follow, b.in)
	b.AssertExpectations(t)
	require.Equal(t, run.Cancelled, b.final.Outcome)
}
