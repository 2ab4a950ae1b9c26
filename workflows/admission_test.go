package workflows

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

var errBroken = temporal.NewNonRetryableApplicationError("it is broken", "Failed", nil)

// guarded is a bench on which each call costs 100 tokens, and which notes when each is dispatched.
type guarded struct {
	*bench
	in         Input
	began      time.Time
	dispatched map[string][]time.Duration
}

func newGuarded(tokens int64) *guarded {
	g := &guarded{bench: newBench(), in: input(run.Policy{}), dispatched: map[string][]time.Duration{}}
	g.began = g.Now()
	g.in.Progress = state.New(state.StartPoint{})
	g.in.Progress.Budget.Limit.Tokens = tokens
	g.outcome = func(agent.Call) run.Outcome { return run.Outcome{Usage: &run.Usage{InputTokens: 100}} }
	stub(g.bench, activities.Setup, func(activities.Step) control.Obstacle { return control.Obstacle{} })
	stub(g.bench, activities.Withdraw, func(agent.Call) bool { return true })
	return g
}

func callOf(seat string) any {
	return mock.MatchedBy(func(call agent.Call) bool { return call.Key.Worker == seat })
}

// slowSetUp makes the set-up take a minute for seat a, and ten for b.
func (g *guarded) slowSetUp() {
	g.in.Policy.Furnish = true
	for seat, length := range map[string]time.Duration{"a": time.Minute, "b": 10 * time.Minute} {
		of := mock.MatchedBy(func(step activities.Step) bool { return step.Seat == seat })
		g.OnActivity(activities.Setup.Name(), mock.Anything, of).After(length).Return(control.Obstacle{}, nil).Once()
	}
	g.OnActivity(activities.Setup.Name(), mock.Anything, mock.Anything).Return(control.Obstacle{}, nil)
}

func (g *guarded) run(t *testing.T, loop any) {
	t.Helper()
	g.OnActivity(activities.Dispatch.Name(), mock.Anything, mock.Anything).Return(
		func(_ context.Context, call agent.Call) (bool, error) {
			g.mu.Lock()
			defer g.mu.Unlock()
			seat := call.Key.Worker
			g.dispatched[seat] = append(g.dispatched[seat], g.Now().Sub(g.began).Round(time.Minute))
			return true, nil
		})
	g.ExecuteWorkflow(loop, g.in)
	require.NoError(t, g.GetWorkflowError())
}

var withoutB = control.Resume{Without: []string{"b"}}

func TestWhatChangesDuringTheSetUpHoldsACallBack(t *testing.T) {
	t.Run("its seat is left out", func(t *testing.T) {
		g := newGuarded(0)
		g.slowSetUp()
		g.signalAfter(5*time.Minute, run.SignalResume, withoutB)
		g.run(t, Deliberate)
		require.Empty(t, g.dispatched["b"])
		require.Len(t, g.final.Attempts, 1)
		require.Equal(t, run.Incomplete, g.final.Outcome)
	})
	t.Run("another seat spends the budget", func(t *testing.T) {
		g := newGuarded(100)
		g.slowSetUp()
		g.signalAfter(time.Hour, run.SignalResume, control.Resume{BudgetTokens: 200})
		g.run(t, Deliberate)
		require.Equal(t, []time.Duration{time.Hour}, g.dispatched["b"])
		require.Len(t, g.final.Attempts, 2)
		require.Equal(t, 1, g.final.Attempts[1].Key.Attempt)
		require.Equal(t, run.Done, g.final.Outcome)
	})
	t.Run("and its audit is slow", func(t *testing.T) {
		g := newGuarded(100)
		g.slowSetUp()
		g.OnActivity(activities.CheckWrites.Name(), mock.Anything, mock.Anything).After(20*time.Minute).Return(false, nil)
		g.signalAfter(time.Hour, run.SignalResume, control.Resume{BudgetTokens: 200})
		g.run(t, Deliberate)
		require.Equal(t, []time.Duration{time.Hour}, g.dispatched["b"])
		require.EqualValues(t, 200, g.final.Budget.Spent.Tokens)
	})
	t.Run("the run is paused", func(t *testing.T) {
		g := newGuarded(0)
		g.slowSetUp()
		g.signalAfter(5*time.Minute, run.SignalPause, control.Pause{})
		g.signalAfter(time.Hour, run.SignalResume, control.Resume{})
		g.run(t, Deliberate)
		require.Equal(t, []time.Duration{time.Hour}, g.dispatched["b"])
	})
}

func TestADispatchIsNotRepeatedForACallThatIsNoLongerAdmitted(t *testing.T) {
	for name, test := range map[string]struct {
		tokens int64
		resume control.Resume
		want   []time.Duration
	}{
		"its seat is left out": {tokens: 1000, resume: withoutB},
		"the budget is spent":  {tokens: 100, resume: control.Resume{}, want: []time.Duration{2 * time.Hour}},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGuarded(test.tokens)
			g.OnActivity(activities.Await.Name(), mock.Anything, mock.Anything).After(time.Minute).Return(agent.Ending{Outcome: g.outcome(agent.Call{})}, nil)
			g.OnActivity(activities.Dispatch.Name(), mock.Anything, callOf("b")).Return(false, errBroken).Once()
			g.signalAfter(time.Hour, run.SignalResume, test.resume)
			g.signalAfter(2*time.Hour, run.SignalResume, control.Resume{BudgetTokens: 1000})
			g.run(t, Deliberate)
			require.Equal(t, test.want, g.dispatched["b"])
			require.Zero(t, g.final.Budget.Unknown)
		})
	}
}

func TestAQueuedCallIsWithdrawnAndCostsNothing(t *testing.T) {
	for name, test := range map[string]struct {
		tokens int64
		resume control.Resume
		code   run.ErrorCode
		want   run.State
	}{
		"its seat is left out": {tokens: 1000, resume: withoutB, code: run.CodeCancelled, want: run.Incomplete},
		"the budget is spent":  {tokens: 100, code: run.CodeOverBudget, want: run.Done},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGuarded(test.tokens)
			withdrawn := false
			g.OnActivity(activities.Withdraw.Name(), mock.Anything, callOf("b")).Return(
				func(context.Context, agent.Call) (bool, error) {
					withdrawn = true
					return true, nil
				})
			paid := g.outcome
			// If a's call took no time, it could spend the budget before b's is dispatched.
			g.OnActivity(activities.Dispatch.Name(), mock.Anything, callOf("a")).After(time.Minute).Return(true, nil).Once()
			g.outcome = func(call agent.Call) run.Outcome {
				if withdrawn && call.Key.Worker == "b" && call.Key.Attempt == 1 {
					return run.Outcome{Code: run.CodeCancelled}
				}
				return paid(call)
			}
			g.OnActivity(activities.Dispatch.Name(), mock.Anything, callOf("b")).After(10*time.Minute).Return(false, nil).Once()
			g.signalAfter(5*time.Minute, run.SignalResume, test.resume)
			g.signalAfter(time.Hour, run.SignalResume, control.Resume{BudgetTokens: 1000})
			g.run(t, Deliberate)
			ofB := slices.IndexFunc(g.final.Attempts, func(a state.Attempt) bool { return a.Key.Worker == "b" })
			require.Equal(t, test.code, g.final.Attempts[ofB].Code)
			require.Zero(t, g.final.Budget.Unknown)
			require.Equal(t, test.want, g.final.Outcome)
		})
	}
}

func TestAnAdviserThatIsLeftOutWhileItWaitsForTheBudgetIsNotCalled(t *testing.T) {
	opinion := func(ctx workflow.Context, in Input) (Status, error) {
		r := newRunner(in)
		s := supervision{r, builder{runner: r}}
		return r.run(ctx, definition{name: run.WorkflowSupervise, phases: []phase{
			{run.PhaseIntake, s.seekOpinion},
			{run.PhaseVerdict, func(workflow.Context) error { return nil }},
		}})
	}
	g := newGuarded(100)
	g.in.Seats = run.Seats{{Name: "b", Role: run.Auditor}}
	g.in.Progress.Budget.Spent.Tokens = 100
	g.signalAfter(time.Hour, run.SignalResume, withoutB)
	g.run(t, opinion)
	require.Empty(t, g.dispatched)
}

func TestAnAnswerStandsIfTheBudgetAllowsNoTurnForItsQuotes(t *testing.T) {
	g := newGuarded(200)
	g.slowSetUp()
	g.reply = func(call agent.Call) agent.Reply { return agent.Reply{Unquoted: call.Key.Worker == "b"} }
	g.run(t, Deliberate)
	require.Len(t, g.dispatched["b"], 1)
	require.Equal(t, run.Done, g.final.Outcome)
}
