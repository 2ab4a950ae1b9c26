package workflows

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
)

func TestOnlyAPlainApprovalPushes(t *testing.T) {
	b := newBench()
	var pushedAfter []time.Duration
	began := b.Now()
	stub(b, activities.NameProbe, func(activities.Site) activities.Collected {
		return activities.Collected{Commit: "c", Verified: true}
	})
	for _, name := range []string{activities.NameBranch, activities.NameDescribe, activities.NameOpenPull} {
		stub(b, name, func(json.RawMessage) struct{} { return struct{}{} })
	}
	stub(b, activities.NamePush, func(activities.BranchOrder) struct{} {
		pushedAfter = append(pushedAfter, b.Now().Sub(began).Round(time.Hour))
		return struct{}{}
	})
	endsTheWait := run.Notice{From: "r-child", Leaves: true, Closes: []run.Wait{{For: run.ForApproval}}}
	b.RegisterDelayedCallback(func() { b.SignalWorkflow(run.SignalNotice, endsTheWait) }, time.Hour)
	b.RegisterDelayedCallback(func() { b.SignalWorkflow(string(run.SignalResume), run.Resume{}) }, 2*time.Hour)
	ofAPlan := run.Approve{Option: "a"}
	b.RegisterDelayedCallback(func() { b.SignalWorkflow(string(run.SignalApprove), ofAPlan) }, 3*time.Hour)
	b.RegisterDelayedCallback(func() { b.SignalWorkflow(string(run.SignalApprove), run.Approve{}) }, 4*time.Hour)
	in := input(run.Policy{Unattended: true})
	in.Progress = run.NewProgress(run.Foundation{Commit: "c"})
	b.ExecuteWorkflow(Handoff, in)
	require.NoError(t, b.GetWorkflowError())
	require.Equal(t, []time.Duration{4 * time.Hour}, pushedAfter)
	require.Len(t, b.final.Refusals, 1)
}
