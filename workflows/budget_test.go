package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// limitTokens gives the run a budget, and makes each call cost 100 tokens.
func (b *buildBench) limitTokens(tokens int64) {
	b.in.Progress.Budget.Limit.Tokens = tokens
	b.outcome = func(agent.Call) run.Outcome { return run.Outcome{Usage: &run.Usage{InputTokens: 100}} }
}

func TestASpentBudgetStopsTheRunUntilItIsRaised(t *testing.T) {
	b := newSupervisionBench()
	b.limitTokens(100)
	b.signalAfter(time.Hour, run.SignalResume, control.Resume{})
	meanwhile := b.statusAfter(t, 2*time.Hour)
	b.signalAfter(3*time.Hour, run.SignalResume, control.Resume{BudgetTokens: 250})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowSupervise).Gate)

	require.Equal(t, run.ForBudget, meanwhile.WaitingFor)
	require.Equal(t, 1, meanwhile.Counts.Calls)
	require.Equal(t, "100 of 100 tokens are spent; raise the budget", meanwhile.Refusals[0].Reason)
	require.EqualValues(t, 150, b.calls[run.KindVerify][0].Allowance.Tokens)
	require.EqualValues(t, 200, b.final.Budget.Spent.Tokens)
}

func TestUnknownUsageStopsTheRunUntilTheUserAcceptsIt(t *testing.T) {
	b := newSupervisionBench()
	b.in.Progress.Budget.Limit.Tokens = 1000
	meanwhile := b.statusAfter(t, time.Hour)
	b.signalAfter(2*time.Hour, run.SignalResume, control.Resume{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowSupervise).Gate)
	require.Equal(t, run.ForBudget, meanwhile.WaitingFor)
}

func TestAShipsChildrenShareOneBudget(t *testing.T) {
	const planningCalls, allCalls = 4, 9
	b := newShipBench()
	b.in.Policy.Unattended = true
	b.limitTokens(100 * (planningCalls + 1))
	meanwhile := b.statusAfter(t, time.Hour)
	verifiedMeanwhile := -1
	b.RegisterDelayedCallback(func() { verifiedMeanwhile = len(b.calls[run.KindVerify]) }, time.Hour)
	b.signalAfter(2*time.Hour, run.SignalResume, control.Resume{BudgetTokens: 100 * allCalls})
	status := b.run(t, run.WorkflowShip)

	require.Equal(t, run.ForBudget, meanwhile.WaitingFor)
	require.Zero(t, verifiedMeanwhile)
	require.Equal(t, allCalls, status.Counts.Calls)
	require.EqualValues(t, 100*allCalls, b.final.Budget.Spent.Tokens)
}

func TestUnderCIASpentBudgetFailsTheRun(t *testing.T) {
	b := newSupervisionBench()
	b.in.Policy.CI = true
	b.limitTokens(100)
	b.ExecuteWorkflow(Supervise, b.in)
	require.ErrorContains(t, b.GetWorkflowError(), "under --ci nothing waits, and it would for budget")
	require.Empty(t, b.calls[run.KindVerify])
}
