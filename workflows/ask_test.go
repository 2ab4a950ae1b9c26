package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// askOnBench puts a question under a budget, in a run whose own policy would wait for anything.
func askOnBench(t *testing.T, outcomes ...run.Outcome) (*state.Progress, []agent.Call) {
	t.Helper()
	b := newBench()
	var calls []agent.Call
	b.outcome = func(call agent.Call) run.Outcome {
		calls = append(calls, call)
		return outcomes[len(calls)-1]
	}
	b.reply = func(agent.Call) agent.Reply { return agent.Reply{File: run.Ref{Path: "answer.json"}} }
	in := input(run.Policy{OnLimit: run.LimitWait})
	in.Progress = state.New(state.StartPoint{})
	in.Progress.Phase = run.PhaseAsk
	in.Progress.Budget.Limit.Tokens = 100
	in.Progress.Ask = &state.Ask{Number: 2, Worker: "b", Follows: &run.CallKey{Worker: "b", Kind: run.KindInitial, Attempt: 1}}
	b.ExecuteWorkflow(Ask, in)
	require.NoError(t, b.GetWorkflowError())
	return b.final, calls
}

func TestAQuestionResumesAConversationOrSaysThatItCouldNot(t *testing.T) {
	used := &run.Usage{InputTokens: 10, OutputTokens: 1}
	final, calls := askOnBench(t, run.Outcome{Usage: used})
	require.True(t, final.Ask.Resumed)
	require.Equal(t, "b.ask.2.1", calls[0].Key.String())
	require.Equal(t, "b.initial.0.1", calls[0].Follows.String())

	final, calls = askOnBench(t, run.Outcome{Code: run.CodeFailed}, run.Outcome{Usage: used, NewConversation: true})
	require.Equal(t, "answer.json", final.Ask.Answer.Path)
	require.False(t, final.Ask.Resumed)
	require.Nil(t, calls[1].Follows)
	require.EqualValues(t, 11, final.Budget.Spent.Tokens)
	require.Zero(t, final.Budget.Unknown)
}

func TestAQuestionNeverWaitsForAResume(t *testing.T) {
	for _, outcome := range []run.Outcome{
		{Code: run.CodeLogin},
		{Code: run.CodeNotAllowed},
		{Code: run.CodeUsageLimit, RetryAt: time.Now().Add(5 * time.Hour)},
		{Code: run.CodeOverBudget, Usage: &run.Usage{InputTokens: 200}},
	} {
		final, calls := askOnBench(t, outcome)
		require.Len(t, calls, 1, outcome.Code)
		require.Equal(t, run.Incomplete, final.Outcome, outcome.Code)
		require.Zero(t, final.Ask.Answer, outcome.Code)
	}
}
