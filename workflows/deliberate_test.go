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
	"github.com/synod/synod/internal/run"
)

// bench runs the loop on a clock that skips ahead, for what the scripts cannot wait out.
// Its activities do nothing but answer as they are told to.
type bench struct {
	*testsuite.TestWorkflowEnvironment
	outcome func(run.Call) run.Outcome
	reply   func(run.Call) run.Reply

	mu    sync.Mutex
	final *run.Progress
}

func stub[Argument, Result any](b *bench, name string, do func(Argument) Result) {
	b.RegisterActivityWithOptions(func(_ context.Context, argument Argument) (Result, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		return do(argument), nil
	}, activity.RegisterOptions{Name: name, DisableAlreadyRegisteredCheck: true})
}

func newBench() *bench {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	b := &bench{
		TestWorkflowEnvironment: suite.NewTestWorkflowEnvironment(),
		outcome:                 func(run.Call) run.Outcome { return run.Outcome{} },
		reply:                   func(run.Call) run.Reply { return run.Reply{} },
	}
	b.SetTestTimeout(time.Minute)
	b.RegisterWorkflowWithOptions(Deliberate, workflow.RegisterOptions{Name: run.WorkflowDeliberate})
	stub(b, activities.NameDocket, func(activities.DocketOrder) run.Ref { return run.Ref{} })
	stub(b, activities.NamePublish, func(activities.State) struct{} { return struct{}{} })
	for _, name := range []string{activities.NameIntake, activities.NameCheckpoint, activities.NameStop, activities.NameRelease} {
		stub(b, name, func(json.RawMessage) struct{} { return struct{}{} })
	}
	stub(b, activities.NameDispatch, func(run.Call) bool { return true })
	stub(b, activities.NameAudit, func(run.Call) bool { return false })
	stub(b, activities.NameAwait, func(call run.Call) run.Outcome { return b.outcome(call) })
	stub(b, activities.NameCollect, func(call run.Call) run.Reply { return b.reply(call) })
	stub(b, activities.NameIdentify, func(activities.State) activities.Identified { return activities.Identified{} })
	stub(b, activities.NameReport, func(s activities.State) struct{} { b.final = s.Progress; return struct{}{} })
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
		b.outcome = func(call run.Call) run.Outcome {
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
	b.reply = func(call run.Call) run.Reply {
		return run.Reply{Questions: []run.Question{{Text: "Which?", Blocking: call.Key.Worker == "a"}}}
	}
	var meanwhile Status
	b.RegisterDelayedCallback(func() {
		answer, err := b.QueryWorkflow(run.QueryStatus)
		require.NoError(t, errors.Join(err, answer.Get(&meanwhile)))
		b.SignalWorkflow(string(run.SignalAnswer), run.AnswerQuestion{Question: "q1", Text: "That."})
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
		b.reply = func(call run.Call) run.Reply {
			calls = append(calls, call.Key.String())
			if call.Key.Kind == run.KindInitial && call.Key.Worker == "a" {
				return run.Reply{Claims: []run.Claim{{ID: "c", Worker: "a"}}}
			}
			return run.Reply{Ballots: []run.Ballot{{Case: "c", Verdict: run.Confirm, Quoted: true}}}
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
