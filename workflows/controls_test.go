package workflows

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

var errNotAdmitted = temporal.NewNonRetryableApplicationError("held back", activities.ErrorHeldBack, nil)

// shipWhoseRootHoldsBack has the root refuse the executor's first call, a minute after that was scheduled.
// It lists each later dispatch of the executor's.
func shipWhoseRootHoldsBack(refusal error) (b *buildBench, dispatches *[]agent.Call, times *[]time.Duration) {
	b = newBuildBench(run.TypeShip)
	b.in.Policy.Unattended = true
	stub(b.bench, activities.Withdraw, func(agent.Call) bool { return false })
	began := b.Now()
	dispatches, times = &[]agent.Call{}, &[]time.Duration{}
	executes := mock.MatchedBy(func(call agent.Call) bool { return call.Key.Kind == run.KindExecute && call.Parent != "" })
	b.OnActivity(activities.Call.Name(), mock.Anything, executes).After(time.Minute).Return(agent.Dispatched{}, refusal).Once()
	b.OnActivity(activities.Call.Name(), mock.Anything, mock.Anything).Return(func(_ context.Context, call agent.Call) (agent.Dispatched, error) {
		if call.Key.Kind == run.KindExecute {
			*dispatches = append(*dispatches, call)
			*times = append(*times, b.Now().Sub(began).Round(time.Minute))
		}
		return agent.Dispatched{Launched: true}, nil
	})
	return b, dispatches, times
}

func TestAStagesCallThatThePausedRootHoldsBackWaitsAndCostsNoAttempt(t *testing.T) {
	b, dispatches, times := shipWhoseRootHoldsBack(errNotAdmitted)
	b.signalAfter(30*time.Second, run.SignalPause, control.Pause{})
	b.signalAfter(time.Hour, run.SignalResume, control.Resume{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowShip).Gate)
	require.Equal(t, []time.Duration{time.Hour}, *times)
	require.Equal(t, 1, (*dispatches)[0].Key.Attempt)
	require.Equal(t, "r-implement", (*dispatches)[0].Parent)
}

func TestACallThatIsBothHeldBackAndWithdrawnIsMadeUnderAnotherKey(t *testing.T) {
	b, dispatches, times := shipWhoseRootHoldsBack(errNotAdmitted)
	b.OnActivity(activities.Withdraw.Name(), mock.Anything, mock.Anything).Return(true, nil)
	b.outcome = func(call agent.Call) run.Outcome {
		if call.Key.Kind == run.KindExecute && call.Key.Attempt == 1 { // its folder has the file that stops it
			return run.Outcome{Code: run.CodeCancelled}
		}
		return run.Outcome{}
	}
	b.signalAfter(30*time.Second, run.SignalPause, control.Pause{})
	b.signalAfter(time.Hour, run.SignalResume, control.Resume{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowShip).Gate)
	require.Equal(t, []time.Duration{time.Minute, time.Hour}, *times)
	require.Equal(t, 2, (*dispatches)[1].Key.Attempt)
}

func TestAStageWhoseParentHasEndedMakesNoCall(t *testing.T) {
	b, dispatches, _ := shipWhoseRootHoldsBack(temporal.NewNonRetryableApplicationError("it has ended", activities.ErrorOrphaned, nil))
	require.NotEqual(t, run.GatePassed, b.run(t, run.WorkflowShip).Gate)
	require.Empty(t, *dispatches)
}

func TestAStageWhoseRootAnswersNoQueryAsksBySignalAndGoesOn(t *testing.T) {
	b, dispatches, times := shipWhoseRootHoldsBack(errNotAdmitted)
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowShip).Gate)
	require.Equal(t, []time.Duration{time.Minute}, *times)
	require.Empty(t, (*dispatches)[0].Parent)
}

func TestAChildGetsControlsThatAreTooLargeForItsInput(t *testing.T) {
	b := newBuildBench(run.TypeShip)
	b.in.Policy.Unattended = true
	long := string(slices.Repeat([]byte("x"), maxControlsInInput))
	b.in.Progress.StageMessages = []control.StageMessage{{Stage: "s", Text: long}}
	var told []control.StageMessage
	stub(b.bench, activities.WriteCallInput, func(in activities.CallInputRequest) run.Ref {
		if in.Kind == run.KindExecute {
			told = in.Progress.StageMessages
		}
		return run.Ref{}
	})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowShip).Gate)
	require.Equal(t, b.in.Progress.StageMessages, told)
}
