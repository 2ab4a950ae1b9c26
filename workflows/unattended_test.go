package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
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
		b.reply = func(agent.Call) agent.Reply { return agent.Reply{Claims: []analysis.Claim{{Severity: test.objection}}} }
		stub(b, activities.Propose, func(activities.Proposal) activities.Proposed {
			return activities.Proposed{Undertaken: test.undertaken}
		})
		stub(b, activities.ApprovePlan, func(activities.ApprovalRequest) *build.Approval { return &build.Approval{} })
		var waits []control.Wait
		b.onPublish(func(s activities.State) { waits = append(waits, s.Progress.Waits...) })
		b.signalAfter(time.Hour, run.SignalApprove, control.Approve{})
		in := input(run.Policy{Unattended: true})
		in.Progress = state.New(state.StartPoint{})
		in.Progress.Phase, in.Progress.Planning.Round = run.PhaseAttack, 1
		in.Progress.Build.Receipts = []build.CheckResult{{Check: "test", Passed: !test.red}}
		b.ExecuteWorkflow(Plan, in)

		require.NoError(t, b.GetWorkflowError(), name)
		require.NotNil(t, b.final.Approval, name)
		require.Equal(t, test.concern != "", len(waits) > 0, name)
		if len(waits) > 0 {
			require.Contains(t, waits[0].Detail, test.concern, name)
		}
	}
}
