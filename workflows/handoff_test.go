package workflows

import (
	"testing"
	"time"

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
	ignore(b, activities.Branch, activities.Describe, activities.OpenPull)
	stub(b, activities.Push, func(activities.BranchRequest) struct{} {
		pushedAfter = append(pushedAfter, b.Now().Sub(began).Round(time.Hour))
		return struct{}{}
	})
	endsTheWait := control.Change{From: "r-child", Leaves: true, Closes: []control.Wait{{For: run.ForApproval}}}
	b.RegisterDelayedCallback(func() { b.SignalWorkflow(run.SignalControlChange, endsTheWait) }, time.Hour)
	b.RegisterDelayedCallback(func() { b.SignalWorkflow(string(run.SignalResume), control.Resume{}) }, 2*time.Hour)
	ofAPlan := control.Approve{Option: "a"}
	b.RegisterDelayedCallback(func() { b.SignalWorkflow(string(run.SignalApprove), ofAPlan) }, 3*time.Hour)
	b.RegisterDelayedCallback(func() { b.SignalWorkflow(string(run.SignalApprove), control.Approve{}) }, 4*time.Hour)
	in := input(run.Policy{Unattended: true})
	in.Progress = state.New(state.StartPoint{Commit: "c"})
	b.ExecuteWorkflow(Handoff, in)
	require.NoError(t, b.GetWorkflowError())
	require.Equal(t, []time.Duration{4 * time.Hour}, pushedAfter)
	require.Len(t, b.final.Refusals, 1)
}
