package workflows

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

var (
	overloaded = run.Outcome{Code: run.CodeServer}
	throttled  = run.Outcome{Code: run.CodeUsageLimit, Throttled: true}
	exhausted  = run.Outcome{Code: run.CodeUsageLimit}
)

// failFirst has the first calls of seat a end so.
func (b *bench) failFirst(calls int, outcome run.Outcome) {
	b.outcome = func(call agent.Call) run.Outcome {
		if call.Key.Worker == "a" && call.Key.Attempt <= calls {
			return outcome
		}
		return run.Outcome{Usage: &run.Usage{InputTokens: 1}}
	}
}

func seconds(counts ...int) (lengths []time.Duration) {
	for _, count := range counts {
		lengths = append(lengths, time.Duration(count)*time.Second)
	}
	return lengths
}

func TestCongestionIsWaitedOut(t *testing.T) {
	const always = 1000
	ci := run.Policy{CI: true, Unattended: true, OnLimit: run.LimitSkip}
	for name, test := range map[string]struct {
		policy  run.Policy
		outcome run.Outcome
		// resetIn is when, from the start, the provider says that it will take calls again.
		resetIn time.Duration
		calls   int
		pauses  []time.Duration
		want    run.State
	}{
		"overload":           {outcome: overloaded, calls: 7, pauses: seconds(2, 4, 8, 16, 32, 60, 60), want: run.Done},
		"overload in CI":     {policy: ci, outcome: overloaded, calls: 4, pauses: seconds(2, 4, 8, 16), want: run.Done},
		"a rate limit in CI": {policy: ci, outcome: throttled, calls: 4, pauses: seconds(2, 4, 8, 16), want: run.Done},
		"until the time that the provider names": {
			policy: ci, outcome: throttled, resetIn: 45 * time.Second, calls: 2, pauses: seconds(45, 4), want: run.Done,
		},
		"not for a time beyond the patience": {
			policy: ci, outcome: throttled, resetIn: time.Hour, calls: always, want: run.Incomplete,
		},
		"lasting overload still gets its ordinary retries": {
			outcome: overloaded, calls: always, pauses: seconds(2, 4, 8, 16, 32, 60, 60, 18, 2, 4), want: run.Incomplete,
		},
		"a lasting rate limit is skipped like any limit": {
			policy: ci, outcome: throttled, calls: always,
			pauses: seconds(2, 4, 8, 16, 32, 60, 60, 18), want: run.Incomplete,
		},
		"or waited for": {
			policy: run.Policy{OnLimit: run.LimitWait}, outcome: throttled, calls: 10,
			pauses: seconds(2, 4, 8, 16, 32, 60, 60, 18, 60, 120), want: run.Done,
		},
		"an exhausted quota gets no patience": {policy: ci, outcome: exhausted, calls: always, want: run.Incomplete},
		"nor does another failure": {
			outcome: run.Outcome{Code: run.CodeFailed}, calls: always, pauses: seconds(2, 4), want: run.Incomplete,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench()
			if test.resetIn > 0 {
				test.outcome.RetryAt = b.Now().Add(test.resetIn)
			}
			b.failFirst(test.calls, test.outcome)
			test.policy.Patience = 200 * time.Second
			b.ExecuteWorkflow(Deliberate, input(test.policy))
			require.NoError(t, b.GetWorkflowError())
			require.Equal(t, test.pauses, b.pauses("a"))
			require.Equal(t, test.want, b.final.Outcome)
		})
	}
}

func TestAnOpenRunOfAnEarlierReleaseHasNoPatience(t *testing.T) {
	b := newBench()
	b.OnGetVersion("short-history", workflow.DefaultVersion, 1).Return(workflow.DefaultVersion)
	b.OnGetVersion("patience", workflow.DefaultVersion, 1).Return(workflow.DefaultVersion)
	b.failFirst(5, overloaded)
	b.ExecuteWorkflow(Deliberate, input(run.Policy{Patience: time.Hour}))
	require.Equal(t, seconds(2, 4), b.pauses("a"))
}

func TestTheTimeThatACLIRetriesByItselfCountsAsWaiting(t *testing.T) {
	for name, test := range map[string]struct {
		tools run.ToolUse
		calls int
	}{
		"the model did nothing": {calls: 5},
		"the model worked":      {tools: run.ToolUse{Calls: 1}, calls: 15},
	} {
		b := newBench()
		outcome := throttled
		outcome.Tools = test.tools
		ofA := func(call agent.Call) bool { return call.Key.Worker == "a" }
		b.OnActivity(activities.Await.Name(), mock.Anything, mock.MatchedBy(ofA)).After(3*time.Minute).Return(agent.Ending{Outcome: outcome}, nil)
		in := input(run.Policy{Patience: 10 * time.Minute, OnLimit: run.LimitSkip})
		in.Seats = in.Seats[:1]
		b.ExecuteWorkflow(Deliberate, in)
		require.Len(t, b.final.Attempts, test.calls, name)
	}
}

func TestAFallbackTakesOverWithItsOwnPatience(t *testing.T) {
	b := newBench()
	b.failFirst(4, throttled)
	in := input(run.Policy{Patience: 6 * time.Second, OnLimit: run.LimitFallback})
	in.Seats[0].Fallback = "other"
	b.ExecuteWorkflow(Deliberate, in)
	require.Equal(t, seconds(2, 4, 0, 2), b.pauses("a"))
	require.Equal(t, "other", b.final.StandIns[0].Provider)
	require.Equal(t, run.Done, b.final.Outcome)
}

func TestARefusedCallDoesNotStopARunWithABudget(t *testing.T) {
	worked := overloaded
	worked.Tools.Calls = 1
	for outcome, want := range map[run.Outcome]run.State{overloaded: run.Done, worked: run.Failed} {
		b := newBench()
		b.failFirst(3, outcome)
		in := input(run.Policy{Patience: time.Minute, CI: true})
		in.Progress = state.New(state.StartPoint{})
		in.Progress.Budget.Limit.Tokens = 100
		b.ExecuteWorkflow(Deliberate, in)
		require.Equal(t, want, b.final.Outcome, "only a call that did work has an unknown usage")
	}
}

func TestAWaitingSeatCanBeSeenAndSteered(t *testing.T) {
	start := func(policy run.Policy, meanwhile func(*bench)) *bench {
		b := newBench()
		outcome := throttled
		outcome.RetryAt = b.Now().Add(5 * time.Minute)
		b.failFirst(1, outcome)
		b.RegisterDelayedCallback(func() { meanwhile(b) }, time.Minute)
		policy.Patience = 10 * time.Minute
		b.ExecuteWorkflow(Deliberate, input(policy))
		return b
	}
	took := func(b *bench) time.Duration {
		return b.final.EndedAt.Sub(b.final.Attempts[0].StartedAt).Round(time.Second)
	}

	var status Status
	start(run.Policy{CI: true}, func(b *bench) {
		answer, err := b.QueryWorkflow(run.QueryStatus)
		require.NoError(t, errors.Join(err, answer.Get(&status)))
	})
	require.Equal(t, run.ForLimit, status.WaitingFor)

	b := start(run.Policy{}, func(b *bench) { b.CancelWorkflow() })
	require.Equal(t, run.Cancelled, b.final.Outcome)
	require.Equal(t, time.Minute, took(b))

	b = start(run.Policy{Deadline: 2 * time.Minute}, func(*bench) {})
	require.Equal(t, run.Failed, b.final.Outcome)
	require.Equal(t, 2*time.Minute, took(b))

	b = start(run.Policy{}, func(b *bench) {
		b.SignalWorkflow(string(run.SignalPause), control.Pause{})
		b.signalAfter(time.Hour, run.SignalResume, control.Resume{})
	})
	require.Equal(t, []time.Duration{61 * time.Minute}, b.pauses("a"))

	b = start(run.Policy{}, func(b *bench) {
		b.SignalWorkflow(string(run.SignalResume), control.Resume{Without: []string{"a"}})
	})
	require.Equal(t, run.Incomplete, b.final.Outcome)
	require.Equal(t, time.Minute, took(b))
}
