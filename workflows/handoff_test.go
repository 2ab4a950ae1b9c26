package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

func TestOnlyAPlainApprovalPushes(t *testing.T) {
	b := newBench()
	var pushedAfter []time.Duration
	began := b.Now()
	stub(b, activities.TryMerge, func(activities.Step) activities.TriedMerge {
		return activities.TriedMerge{Commit: "c", Verified: true}
	})
	ignore(b, activities.Branch, activities.Describe, activities.OpenPull, activities.TryBase)
	stub(b, activities.Push, func(activities.BranchRequest) struct{} {
		pushedAfter = append(pushedAfter, b.Now().Sub(began).Round(time.Hour))
		return struct{}{}
	})
	endsTheWait := control.Change{From: "r-child", Leaves: true, Closes: []control.Wait{{For: run.ForApproval}}}
	b.RegisterDelayedCallback(func() { b.SignalWorkflow(run.SignalControlChange, endsTheWait) }, time.Hour)
	b.signalAfter(2*time.Hour, run.SignalResume, control.Resume{})
	ofAPlan := control.Approve{Option: "a"}
	b.signalAfter(3*time.Hour, run.SignalApprove, ofAPlan)
	b.signalAfter(4*time.Hour, run.SignalApprove, control.Approve{})
	in := input(run.Policy{Unattended: true})
	in.Progress = state.New(state.StartPoint{Commit: "c"})
	b.ExecuteWorkflow(Handoff, in)
	require.NoError(t, b.GetWorkflowError())
	require.Equal(t, []time.Duration{4 * time.Hour}, pushedAfter)
	require.Len(t, b.final.Refusals, 1)
}

func newHandoffBench() *buildBench {
	b := newBuildBench(run.TypeHandoff)
	b.in.Progress = state.New(state.StartPoint{Base: "base", Commit: "work"})
	return b
}

func TestAHandoffVerifiesAndThenWaitsForApproval(t *testing.T) {
	b := newHandoffBench()
	b.signalAfter(time.Hour, run.SignalApprove, control.Approve{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowHandoff).Gate)
	require.Equal(t, "work", b.calls[run.KindVerify][0].Commit)
	require.Equal(t, []time.Duration{time.Hour}, b.pushes)
	require.Equal(t, "url", b.final.Parcel.URL)
}

func TestARejectedHandoffPushesNothing(t *testing.T) {
	b := newHandoffBench()
	b.signalAfter(time.Hour, run.SignalReject, control.Reject{Reason: "Not today."})
	b.ExecuteWorkflow(Handoff, b.in)
	require.ErrorContains(t, b.GetWorkflowError(), "the handoff was rejected: Not today.")
	require.Empty(t, b.pushes)
}

func TestAFailedPushIsTriedAgainAfterAResumeButNotAfterACancel(t *testing.T) {
	for cancelled, tries := range map[bool]int{false: 2, true: 1} {
		b := newHandoffBench()
		b.OnActivity(activities.Push.Name(), mock.Anything, mock.Anything).Return(activities.None{}, errBroken).Once()
		b.OnActivity(activities.Push.Name(), mock.Anything, mock.Anything).Return(activities.None{}, nil)
		b.signalAfter(time.Hour, run.SignalApprove, control.Approve{})
		if cancelled {
			b.RegisterDelayedCallback(b.CancelWorkflow, 2*time.Hour)
		}
		b.signalAfter(3*time.Hour, run.SignalResume, control.Resume{})
		b.ExecuteWorkflow(Handoff, b.in)
		b.AssertActivityNumberOfCalls(t, activities.Push.Name(), tries)
		require.Equal(t, !cancelled, b.final.Parcel.Pushed)
	}
}
