package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func TestAKeptCommitNeedsTheExecutorOnlyIfItFallsShort(t *testing.T) {
	for name, test := range map[string]struct {
		moved      activities.Moved
		passes     bool
		commit     string
		executions int
	}{
		"it holds":     {activities.Moved{Commit: "kept"}, true, "kept", 0},
		"it fails":     {activities.Moved{Commit: "kept"}, false, "commit 1", 1},
		"it conflicts": {activities.Moved{Lost: "it conflicts"}, true, "commit 1", 1},
	} {
		t.Run(name, func(t *testing.T) {
			b := newStageBench()
			b.in.Progress.Build.Kept = &build.Kept{Commit: "old", Recheck: "a check is new"}
			stub(b.bench, activities.KeepCommit, func(activities.KeepRequest) activities.Moved { return test.moved })
			b.passes = func(r activities.CheckRequest) bool { return test.passes || r.Commit != "kept" }
			status := b.run(t, run.WorkflowStage)
			require.Equal(t, run.GatePassed, status.Gate)
			require.Equal(t, test.commit, status.Commit)
			require.Len(t, b.calls[run.KindExecute], test.executions)
			require.Len(t, b.calls[run.KindVerify], 1)
		})
	}
}

func TestAShipWhoseStagesAreAllKeptStillVerifiesItsResult(t *testing.T) {
	b := newShipBench()
	b.in.Policy.Unattended = true
	b.stages = []build.Node{{ID: "s", State: build.StageVerified, Commit: "kept", Kept: &build.Kept{Commit: "kept"}}}
	b.verdict = objecting
	require.Equal(t, run.GateFailed, b.run(t, run.WorkflowShip).Gate)
	require.Empty(t, b.calls[run.KindExecute])
	require.Equal(t, "kept", b.calls[run.KindVerify][0].Commit)
}

func TestAMessageNeedsAStageThatCanTakeIt(t *testing.T) {
	b := newStageBench()
	b.stages[0].Run = b.in.Run
	b.in.Progress.Paused = true
	for _, stage := range []string{"", "other", "s"} {
		b.signalAfter(time.Minute, run.SignalMessage, control.Message{Text: "Mind this.", Stage: stage})
	}
	b.signalAfter(time.Hour, run.SignalResume, control.Resume{})
	require.Len(t, b.run(t, run.WorkflowStage).Refusals, 2)
	require.Equal(t, []int{1}, b.final.Build.Told)
}

func TestARunRemembersWhatWasRejected(t *testing.T) {
	b := newShipBench()
	b.in.Policy.Handoff = true
	b.signalAfter(time.Hour, run.SignalReject, control.Reject{Reason: "It is too large."})
	b.signalAfter(2*time.Hour, run.SignalApprove, control.Approve{})
	b.signalAfter(3*time.Hour, run.SignalReject, control.Reject{Reason: "It logs tokens."})
	b.ExecuteWorkflow(run.WorkflowShip, b.in)
	require.Equal(t, []run.Declined{
		{Run: "r", What: run.ProposedPlan, Reason: "It is too large."},
		{Run: "r", What: run.ProposedHandoff, Reason: "It logs tokens."},
	}, b.final.Declined)
}

// newQueuedBench is a ship that waits for a run, which ends like that after two hours.
func newQueuedBench(end activities.Awaited) *buildBench {
	b := newShipBench()
	b.in.Policy.Unattended = true
	b.in.Policy.After = "other"
	began := b.Now()
	stub(b.bench, activities.TakeAwaited, func(activities.Target) activities.Awaited {
		if b.Now().Sub(began) < 2*time.Hour {
			return activities.Awaited{NeedsPerson: true}
		}
		return end
	})
	return b
}

func TestAShipWaitsAtNoCostAndThenStartsFromTheResult(t *testing.T) {
	b := newQueuedBench(activities.Awaited{Commit: "result"})
	var checked []string
	b.passes = func(r activities.CheckRequest) bool {
		checked = append(checked, r.Commit)
		return true
	}
	b.signalAfter(time.Minute, run.SignalResume, control.Resume{})
	meanwhile := b.statusAfter(t, 110*time.Minute)
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowShip).Gate)
	require.Equal(t, run.ForRun, meanwhile.WaitingFor)
	require.Zero(t, meanwhile.Counts.Calls)
	require.Equal(t, "result", checked[0])
}

func TestAShipPaysNothingIfTheAwaitedRunLeavesNoResult(t *testing.T) {
	for why, ci := range map[string]bool{"run other was cancelled": false, "nothing waits for a person": true} {
		b := newQueuedBench(activities.Awaited{Failure: "run other was cancelled"})
		b.in.Policy.CI = ci
		b.ExecuteWorkflow(run.WorkflowShip, b.in)
		require.ErrorContains(t, b.GetWorkflowError(), why)
		require.Empty(t, b.calls)
	}
}
