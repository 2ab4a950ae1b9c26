package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

type revisionBench struct {
	*buildBench
	// moved is what the push finds, pushed lists the commits that it was given, and announced counts what followed.
	moved     string
	pushed    []string
	announced int
}

// newRevisionBench starts from the pull request's head or, if one is given, from a clean merge.
func newRevisionBench(merge string) *revisionBench {
	b := &revisionBench{buildBench: newBuildBench(run.TypeRevise)}
	stages := []build.Node{{ID: "s", State: build.StagePending, Run: b.in.Run, Base: merge, Commit: merge}}
	approval := &build.Approval{Base: "head", Graph: stages}
	b.in.Progress = state.New(state.StartPoint{Approval: approval, Stages: stages, Base: "fork", Commit: merge})
	stub(b.bench, activities.PushRevision, func(r activities.BranchRequest) activities.PushedRevision {
		b.pushed = append(b.pushed, r.Commit)
		return activities.PushedRevision{Moved: b.moved}
	})
	stub(b.bench, activities.AnnounceRevision, func(activities.Target) activities.Opened {
		b.announced++
		return activities.Opened{}
	})
	return b
}

func TestARevisionIsVerifiedAsAWholeAndWaitsForApproval(t *testing.T) {
	b := newRevisionBench("")
	before := b.statusAfter(t, time.Hour)
	b.signalAfter(2*time.Hour, run.SignalApprove, control.Approve{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowRevise).Gate)
	require.Equal(t, run.ForApproval, before.WaitingFor)
	require.Empty(t, b.calls[run.KindPlan])
	verifications := b.calls[run.KindVerify]
	require.Equal(t, []string{"head", "fork"}, []string{verifications[0].Base, verifications[1].Base})
	require.Equal(t, []string{"commit 1"}, b.pushed)
	require.Equal(t, 1, b.announced)
}

func TestAnApprovalInAdvancePushesOnlyWhatHasPassed(t *testing.T) {
	for name, spoil := range map[string]func(*revisionBench){
		"a verifier objects": func(b *revisionBench) { b.verdict = objecting },
		"the base conflicts": func(b *revisionBench) { b.findsBase(movedBase("new", "calc.go")) },
	} {
		b := newRevisionBench("")
		b.in.Policy.PushApproved = true
		spoil(b)
		require.Equal(t, run.GateFailed, b.run(t, run.WorkflowRevise).Gate, name)
		require.Empty(t, b.pushed, name)
	}
}

func TestACleanMergeNeedsTheExecutorOnlyIfACheckFails(t *testing.T) {
	for failing, want := range map[string]struct {
		executions int
		pushed     string
	}{"": {0, "merge"}, "merge": {1, "commit 1"}} {
		b := newRevisionBench("merge")
		b.in.Policy.PushApproved = true
		b.checked(failing)
		require.Equal(t, run.GatePassed, b.run(t, run.WorkflowRevise).Gate)
		require.Len(t, b.calls[run.KindExecute], want.executions)
		require.Len(t, b.calls[run.KindVerify], want.executions+1)
		require.Equal(t, []string{want.pushed}, b.pushed)
	}
}

func TestARevisionEndsIfTheHeadHasMoved(t *testing.T) {
	b := newRevisionBench("")
	b.in.Policy.PushApproved = true
	b.moved = "somebody has moved it"
	b.ExecuteWorkflow(Revise, b.in)
	require.ErrorContains(t, b.GetWorkflowError(), b.moved)
	require.Len(t, b.pushed, 1)
	require.Zero(t, b.announced)
}
