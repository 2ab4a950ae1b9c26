package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// newShipBench has a plan in which the stage "second" needs "first".
func newShipBench() *buildBench {
	b := newBuildBench(run.TypeShip)
	b.stages = []build.Node{
		{ID: "first", State: build.StagePending},
		{ID: "second", State: build.StagePending, DependsOn: []string{"first"}},
	}
	return b
}

func TestAShipBuildsNothingUntilItIsApproved(t *testing.T) {
	b := newShipBench()
	meanwhile := b.statusAfter(t, time.Hour)
	executedMeanwhile := -1
	b.RegisterDelayedCallback(func() { executedMeanwhile = len(b.calls[run.KindExecute]) }, time.Hour)
	b.signalAfter(2*time.Hour, run.SignalApprove, control.Approve{})
	status := b.run(t, run.WorkflowShip)

	require.Equal(t, run.ForApproval, meanwhile.WaitingFor)
	require.Zero(t, executedMeanwhile)
	require.Equal(t, run.GatePassed, status.Gate)
	require.Equal(t, "commit 2", status.Commit)
	require.Equal(t, "commit 1", b.calls[run.KindExecute][1].Base, "the second stage starts from the first")
	require.Len(t, b.calls[run.KindVerify], 3, "each stage is verified, and then the result")
	require.Empty(t, b.pushes)
}

func TestARejectedPlanIsDraftedAgain(t *testing.T) {
	b := newShipBench()
	b.signalAfter(time.Hour, run.SignalReject, control.Reject{Reason: "It is too large."})
	b.signalAfter(2*time.Hour, run.SignalApprove, control.Approve{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowShip).Gate)
	require.Len(t, b.calls[run.KindPlan], 2)
	require.Len(t, b.calls[run.KindInitial], 2, "the analysis is not paid for again")
}

func TestAFailedStageBlocksThoseThatNeedIt(t *testing.T) {
	b := newShipBench()
	b.in.Policy.Unattended = true
	b.passes = func(r activities.CheckRequest) bool { return r.Stage != "first" }
	status := b.run(t, run.WorkflowShip)

	require.Equal(t, run.GateFailed, status.Gate)
	require.Equal(t, build.StageFailed, status.Stages[0].State)
	require.Equal(t, build.StageBlocked, status.Stages[1].State)
	require.Empty(t, b.calls[run.KindVerify])
}

func TestAShipPushesOnlyAResultThatPassedItsFinalVerification(t *testing.T) {
	for gate, pushes := range map[run.Gate][]time.Duration{run.GatePassed: {time.Hour}, run.GateFailed: nil} {
		b := newShipBench()
		b.in.Policy.Unattended = true
		b.in.Policy.Handoff = true
		b.verdict = func(call agent.Call) build.Review {
			if call.Key.Stage == "" && gate == run.GateFailed {
				return objecting(call)
			}
			return satisfied(call)
		}
		b.signalAfter(time.Hour, run.SignalApprove, control.Approve{})
		require.Equal(t, gate, b.run(t, run.WorkflowShip).Gate)
		require.Equal(t, pushes, b.pushes)
	}
}
