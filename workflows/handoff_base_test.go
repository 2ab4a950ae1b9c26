package workflows

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func movedBase(commit string, conflicts ...string) activities.TriedBase {
	var merge activities.TriedBase
	merge.Name, merge.Base, merge.Conflicts = "main", commit, conflicts
	if len(conflicts) == 0 {
		merge.Commit = "merge with " + commit
	}
	return merge
}

// findsBase gives each look at the base the next answer, and the last one from then on.
func (b *buildBench) findsBase(answers ...activities.TriedBase) {
	b.base = func() activities.TriedBase {
		answer := answers[0]
		if len(answers) > 1 {
			answers = answers[1:]
		}
		return answer
	}
}

// checked lists the commits on which a check runs. It fails on the given ones.
func (b *buildBench) checked(failing ...string) *[]string {
	var commits []string
	b.passes = func(r activities.CheckRequest) bool {
		commits = append(commits, r.Commit)
		return !slices.Contains(failing, r.Commit)
	}
	return &commits
}

func baseObligation(t *testing.T, status Status) run.Obligation {
	t.Helper()
	i := slices.IndexFunc(status.Obligations, func(o run.Obligation) bool { return o.ID == run.BaseMerges })
	require.GreaterOrEqual(t, i, 0)
	return status.Obligations[i]
}

func TestAConflictWithTheBaseIsNotOfferedForApproval(t *testing.T) {
	b := newHandoffBench()
	b.findsBase(movedBase("new", "calc.go"))
	status := b.run(t, run.WorkflowHandoff)
	require.Equal(t, run.GateFailed, status.Gate)
	require.Contains(t, baseObligation(t, status).Reasons, "It conflicts with main at new, in calc.go.")
	require.True(t, b.final.Parcel.Held)
	require.False(t, b.final.Parcel.Drafted)
	require.Empty(t, b.pushes)
}

func TestABaseThatBreaksTheChecksWhileTheApprovalWaitsStopsThePush(t *testing.T) {
	b := newHandoffBench()
	b.findsBase(movedBase("monday"), movedBase("friday"))
	checked := b.checked("merge with friday")
	b.signalAfter(4*24*time.Hour, run.SignalApprove, control.Approve{})
	status := b.run(t, run.WorkflowHandoff)
	require.Equal(t, run.GateFailed, status.Gate)
	require.Equal(t, []string{"work", "merge with monday", "merge with friday", "merge with friday"}, *checked)
	require.Equal(t, "work", status.Commit)
	require.Empty(t, b.pushes)
}

func TestAPushThatHasWaitedLooksAtTheBaseAgain(t *testing.T) {
	b := newHandoffBench()
	b.findsBase(movedBase("monday"), movedBase("monday"), movedBase("friday", "calc.go"))
	b.OnActivity(activities.Push.Name(), mock.Anything, mock.Anything).Return(activities.None{}, errBroken)
	b.signalAfter(time.Hour, run.SignalApprove, control.Approve{})
	b.signalAfter(4*24*time.Hour, run.SignalResume, control.Resume{})
	require.Equal(t, run.GateFailed, b.run(t, run.WorkflowHandoff).Gate)
	b.AssertActivityNumberOfCalls(t, activities.Push.Name(), 1)
}

func TestOneBaseIsCheckedOnce(t *testing.T) {
	b := newHandoffBench()
	b.findsBase(movedBase("monday"))
	checked := b.checked()
	b.signalAfter(time.Hour, run.SignalApprove, control.Approve{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowHandoff).Gate)
	require.Equal(t, []string{"work", "merge with monday"}, *checked)
	require.Len(t, b.pushes, 1)
}

func TestASetUpThatFailsOnTheMergeLeavesTheGateUndecided(t *testing.T) {
	b := newHandoffBench()
	b.findsBase(movedBase("new"))
	onMerge := mock.MatchedBy(func(s activities.Step) bool { return s.Commit == "merge with new" })
	b.OnActivity(activities.Setup.Name(), mock.Anything, onMerge).Return(control.Obstacle{Detail: "it broke"}, nil)
	b.OnActivity(activities.Setup.Name(), mock.Anything, mock.Anything).Return(control.Obstacle{}, nil)
	status := b.run(t, run.WorkflowHandoff)
	require.Equal(t, run.GateUndecided, status.Gate)
	require.Contains(t, baseObligation(t, status).Reasons[0], "it broke")
	require.Empty(t, b.pushes)
}

func TestABaseThatCannotBeFetchedIsWaitedFor(t *testing.T) {
	b := newHandoffBench()
	b.OnActivity(activities.TryBase.Name(), mock.Anything, mock.Anything).Return(activities.TriedBase{}, nil).Once()
	b.OnActivity(activities.TryBase.Name(), mock.Anything, mock.Anything).Return(activities.TriedBase{}, errBroken)
	b.signalAfter(time.Hour, run.SignalApprove, control.Approve{})
	later := b.statusAfter(t, 24*time.Hour)
	b.RegisterDelayedCallback(b.CancelWorkflow, 48*time.Hour)
	b.ExecuteWorkflow(Handoff, b.in)
	require.Equal(t, run.Waiting, later.State)
	require.Empty(t, b.pushes)
}

func TestWorkThatTheBaseHasAlreadyIsNotHandedOff(t *testing.T) {
	b := newHandoffBench()
	empty := movedBase("new")
	empty.Empty = true
	b.findsBase(empty)
	b.ExecuteWorkflow(Handoff, b.in)
	require.ErrorContains(t, b.GetWorkflowError(), "main has all of this work already")
}
