package workflows

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
)

func TestAnUnattendedRunApprovesOnlyAPlanThatNothingSeriousSpeaksAgainst(t *testing.T) {
	for name, test := range map[string]struct {
		objection  run.Severity
		red        bool
		undertaken []string
		concern    string
	}{
		"a lesser objection":  {objection: run.Medium},
		"a serious objection": {objection: run.High, concern: "it has 1 serious objection"},
		"a red check":         {red: true, concern: "already fails a check that no stage sets out to make pass (test)"},
		"which is the work":   {red: true, undertaken: []string{"test"}},
	} {
		b := newBench()
		b.reply = func(run.Call) run.Reply { return run.Reply{Claims: []run.Claim{{Severity: test.objection}}} }
		stub(b, activities.NamePropose, func(json.RawMessage) activities.Proposed {
			return activities.Proposed{Undertaken: test.undertaken}
		})
		stub(b, activities.NameBind, func(json.RawMessage) *run.Approval { return &run.Approval{} })
		var waits []run.Wait
		stub(b, activities.NamePublish, func(s activities.State) struct{} {
			waits = append(waits, s.Progress.Waits...)
			return struct{}{}
		})
		b.RegisterDelayedCallback(func() { b.SignalWorkflow(string(run.SignalApprove), run.Approve{}) }, time.Hour)
		in := input(run.Policy{Unattended: true})
		in.Progress = run.NewProgress(run.Foundation{})
		in.Progress.Phase, in.Progress.Planning.Round = run.PhaseAttack, 1
		in.Progress.Build.Receipts = []run.Proof{{Check: "test", Passed: !test.red}}
		b.ExecuteWorkflow(Plan, in)

		require.NoError(t, b.GetWorkflowError(), name)
		require.NotNil(t, b.final.Approval, name)
		require.Equal(t, test.concern != "", len(waits) > 0, name)
		if len(waits) > 0 {
			require.Contains(t, waits[0].Detail, test.concern, name)
		}
	}
}
