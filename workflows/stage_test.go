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

// newStageBench runs a stage as a root, so that the test can signal it directly.
func newStageBench() *buildBench {
	b := newBuildBench(run.TypeImplementation)
	b.in.Progress.Phase = run.PhaseMerge
	b.in.Progress.Stages = b.stages
	b.in.Progress.Build = build.State{Purpose: build.OfStage, Stage: "s", Parents: []string{"base"}}
	return b
}

func TestAStagePassesOnlyWithItsChecksAndAVerifier(t *testing.T) {
	for name, test := range map[string]struct {
		arrange                   func(*buildBench)
		gate                      run.Gate
		executions, verifications int
	}{
		"good work": {func(*buildBench) {}, run.GatePassed, 1, 1},
		"a failing check goes back before a verifier is paid": {
			func(b *buildBench) {
				b.passes = func(r activities.CheckRequest) bool { return r.Commit != "commit 1" }
			},
			run.GatePassed, 2, 1,
		},
		"a check that never passes uses up the attempts": {
			func(b *buildBench) { b.passes = func(activities.CheckRequest) bool { return false } },
			run.GateFailed, 3, 0,
		},
		"a verifier that always objects does too": {
			func(b *buildBench) { b.verdict = objecting },
			run.GateFailed, 3, 3,
		},
		"rejected files are not put to a verifier again": {
			func(b *buildBench) {
				b.verdict = objecting
				b.changes = func(activities.CommitRequest) bool { return b.commits == 0 }
			},
			run.GateFailed, 2, 1,
		},
		"an executor that changes nothing gets no second attempt": {
			func(b *buildBench) { b.changes = func(activities.CommitRequest) bool { return false } },
			run.GateFailed, 1, 0,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newStageBench()
			test.arrange(b)
			require.Equal(t, test.gate, b.run(t, run.WorkflowStage).Gate)
			require.Len(t, b.calls[run.KindExecute], test.executions)
			require.Len(t, b.calls[run.KindVerify], test.verifications)
			for _, call := range b.calls[run.KindVerify] {
				require.Equal(t, "b", call.Key.Worker, "the executor verified its own work")
			}
		})
	}
}

func TestAStageWithNoCheckDoesNotPass(t *testing.T) {
	b := newStageBench()
	b.checks = nil
	require.NotEqual(t, run.GatePassed, b.run(t, run.WorkflowStage).Gate)
	require.Len(t, b.calls[run.KindExecute], 1, "another attempt cannot add a check")
}

func TestACriterionThatNobodyCanCheckWaitsForTheUser(t *testing.T) {
	b := newStageBench()
	b.verdict = func(agent.Call) build.Review { return build.Review{Uncheckable: []string{criterion}} }
	meanwhile := b.statusAfter(t, time.Hour)
	b.signalAfter(2*time.Hour, run.SignalWaive, control.Waive{Waiver: run.Waiver{ID: criterion, Reason: "I saw it."}})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowStage).Gate)
	require.Equal(t, run.ForAnswer, meanwhile.WaitingFor)
	require.Len(t, b.calls[run.KindExecute], 1)
}

func TestABrokenSetUpWaitsAndCostsNoAttempt(t *testing.T) {
	b := newStageBench()
	began := b.Now()
	stub(b.bench, activities.Setup, func(activities.Step) control.Obstacle {
		if b.Now().Sub(began) < 2*time.Hour {
			return control.Obstacle{Detail: "the registry is down"}
		}
		return control.Obstacle{}
	})
	meanwhile := b.statusAfter(t, time.Hour)
	b.signalAfter(2*time.Hour, run.SignalResume, control.Resume{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowStage).Gate)
	require.Equal(t, run.ForSetup, meanwhile.WaitingFor)
	require.Zero(t, meanwhile.Counts.Calls)
	require.Equal(t, 1, b.final.Build.Attempts)
}

func TestAMergeConflictIsLeftToTheUser(t *testing.T) {
	b := newStageBench()
	b.in.Progress.Build.Parents = []string{"left", "right"}
	stub(b.bench, activities.Merge, func(r activities.MergeRequest) activities.Committed {
		if !r.Resolved {
			return activities.Committed{Conflict: control.Obstacle{Detail: "a.go"}}
		}
		return activities.Committed{Commit: r.Ours + "+" + r.Theirs}
	})
	meanwhile := b.statusAfter(t, time.Hour)
	b.signalAfter(2*time.Hour, run.SignalResume, control.Resume{})
	require.Equal(t, "left+right", b.run(t, run.WorkflowStage).Base)
	require.Equal(t, run.ForConflict, meanwhile.WaitingFor)
}

func TestTheCheckWorkflowReportsABrokenSetUp(t *testing.T) {
	b := newBuildBench(run.TypeCheck)
	stub(b.bench, activities.Setup, func(activities.Step) control.Obstacle { return control.Obstacle{Detail: "no compiler"} })
	status := b.run(t, run.WorkflowCheck)
	require.Equal(t, run.GateFailed, status.Gate)
	require.Equal(t, "no compiler", status.Reason)
}
