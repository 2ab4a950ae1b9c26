package workflows

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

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
