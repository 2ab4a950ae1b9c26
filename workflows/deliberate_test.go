package workflows

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// bench runs the loop on a clock that skips ahead, for what the scripts cannot wait out.
// Its activities do nothing but answer as they are told to.
type bench struct {
	*testsuite.TestWorkflowEnvironment
	outcome func(agent.Call) run.Outcome
	reply   func(agent.Call) agent.Reply

	mu    sync.Mutex
	final *state.Progress
}

// handle is an activity of either sort.
type handle[Argument, Result any] interface {
	activities.Activity[Argument, Result] | activities.Local[Argument, Result]
}

// ignore stubs activities that do nothing, and whose result is the zero value.
func ignore(b *bench, handles ...interface{ Name() string }) {
	for _, h := range handles {
		nothing := func(context.Context, json.RawMessage) (struct{}, error) { return struct{}{}, nil }
		b.RegisterActivityWithOptions(nothing, activity.RegisterOptions{Name: h.Name(), DisableAlreadyRegisteredCheck: true})
	}
}

func stub[Argument, Result any, H handle[Argument, Result]](b *bench, name H, do func(Argument) Result) {
	b.RegisterActivityWithOptions(func(_ context.Context, argument Argument) (Result, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		return do(argument), nil
	}, activity.RegisterOptions{Name: string(name), DisableAlreadyRegisteredCheck: true})
}

func newBench() *bench {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	b := &bench{
		TestWorkflowEnvironment: suite.NewTestWorkflowEnvironment(),
		outcome:                 func(agent.Call) run.Outcome { return run.Outcome{} },
		reply:                   func(agent.Call) agent.Reply { return agent.Reply{} },
	}
	b.SetTestTimeout(time.Minute)
	b.RegisterWorkflowWithOptions(Deliberate, workflow.RegisterOptions{Name: run.WorkflowDeliberate})
	stub(b, activities.WriteCallInput, func(activities.CallInputRequest) run.Ref { return run.Ref{} })
	stub(b, activities.Publish, func(activities.State) struct{} { return struct{}{} })
	ignore(b, activities.Intake, activities.Checkpoint, activities.Stop, activities.Release)
	stub(b, activities.Dispatch, func(agent.Call) bool { return true })
	stub(b, activities.CheckWrites, func(agent.Call) bool { return false })
	stub(b, activities.Await, func(call agent.Call) run.Outcome { return b.outcome(call) })
	stub(b, activities.Collect, func(call agent.Call) agent.Reply { return b.reply(call) })
	stub(b, activities.Identify, func(activities.State) activities.Identified { return activities.Identified{} })
	stub(b, activities.Report, func(s activities.State) struct{} { b.final = s.Progress; return struct{}{} })
	return b
}

func input(policy run.Policy) Input {
	policy.Rounds, policy.Attempts, policy.Backoff = 2, 3, 2*time.Second
	return Input{Run: "r", Policy: policy, Seats: run.Seats{{Name: "a", Role: run.Worker}, {Name: "b", Role: run.Worker}, {Name: "a", Role: run.Lead}}}
}

// pauses lists the time between one seat's calls.
func (b *bench) pauses(seat string) (pauses []time.Duration) {
	var last time.Time
	for _, attempt := range b.final.Attempts {
		if attempt.Key.Worker != seat {
			continue
		}
		if !last.IsZero() {
			pauses = append(pauses, attempt.StartedAt.Sub(last).Round(time.Second))
		}
		last = attempt.EndedAt
	}
	return pauses
}

func TestEachFailureGetsItsOwnPatience(t *testing.T) {
	const minute = time.Minute
	for name, test := range map[string]struct {
		policy run.Policy
		code   run.ErrorCode
		pauses []time.Duration
		want   run.State
	}{
		"a transient fault backs off":       {code: run.CodeServer, pauses: []time.Duration{2 * time.Second, 4 * time.Second}, want: run.Incomplete},
		"a wrong model is final":            {code: run.CodeUnknownModel, want: run.Incomplete},
		"a limit is probed for ten minutes": {code: run.CodeUsageLimit, pauses: []time.Duration{minute, 2 * minute, 4 * minute}, want: run.Incomplete},
		"or not at all":                     {policy: run.Policy{OnLimit: run.LimitSkip}, code: run.CodeUsageLimit, want: run.Incomplete},
		"or until it ends": {
			policy: run.Policy{OnLimit: run.LimitWait}, code: run.CodeUsageLimit, want: run.Done,
			pauses: []time.Duration{minute, 2 * minute, 4 * minute, 8 * minute, 16 * minute, 30 * minute},
		},
		"nobody logs in to an unattended run": {policy: run.Policy{Unattended: true}, code: run.CodeLogin, want: run.Incomplete},
	} {
		b := newBench()
		b.outcome = func(call agent.Call) run.Outcome {
			if call.Key.Worker == "a" && call.Key.Attempt <= 6 {
				return run.Outcome{Code: test.code}
			}
			return run.Outcome{}
		}
		b.ExecuteWorkflow(Deliberate, input(test.policy))
		require.NoError(t, b.GetWorkflowError(), name)
		require.Equal(t, test.want, b.final.Outcome, name)
		require.Equal(t, test.pauses, b.pauses("a"), name)
	}
}

func TestElapsedTimeIsNoAnswer(t *testing.T) {
	const month = 30 * 24 * time.Hour
	b := newBench()
	b.reply = func(call agent.Call) agent.Reply {
		return agent.Reply{Questions: []run.Question{{Text: "Which?", Blocking: call.Key.Worker == "a"}}}
	}
	var meanwhile Status
	b.RegisterDelayedCallback(func() {
		answer, err := b.QueryWorkflow(run.QueryStatus)
		require.NoError(t, errors.Join(err, answer.Get(&meanwhile)))
		b.SignalWorkflow(string(run.SignalAnswer), control.AnswerQuestion{Question: "q1", Text: "That."})
	}, month)
	b.ExecuteWorkflow(Deliberate, input(run.Policy{}))

	require.Equal(t, run.ForAnswer, meanwhile.WaitingFor)
	require.Equal(t, []time.Duration{month}, b.pauses("a"), "asking the same again does not block again")
	require.Empty(t, b.pauses("b"))
	require.Equal(t, run.Done, b.final.Outcome)
}

func TestARunContinuesAsNewWithoutRepeatingACall(t *testing.T) {
	var calls []string
	in, executions := input(run.Policy{}), 0
	for {
		b := newBench()
		b.SetContinueAsNewSuggested(true)
		b.reply = func(call agent.Call) agent.Reply {
			calls = append(calls, call.Key.String())
			if call.Key.Kind == run.KindInitial && call.Key.Worker == "a" {
				return agent.Reply{Claims: []analysis.Claim{{ID: "c", Worker: "a"}}}
			}
			return agent.Reply{Ballots: []analysis.Ballot{{Case: "c", Verdict: run.Confirm, Quoted: true}}}
		}
		b.ExecuteWorkflow(Deliberate, in)
		executions++
		next, continues := errors.AsType[*workflow.ContinueAsNewError](b.GetWorkflowError())
		if !continues {
			var status Status
			require.NoError(t, b.GetWorkflowResult(&status))
			require.Equal(t, run.Counts{Calls: 3, Confirmed: 1}, status.Counts)
			break
		}
		in = Input{}
		require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(next.Input, &in))
	}
	require.Greater(t, executions, 5)
	require.ElementsMatch(t, []string{"a.initial.0.1", "b.initial.0.1", "b.reverify.1.1"}, calls)
}
