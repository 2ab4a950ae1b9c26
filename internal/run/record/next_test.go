package record

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func TestNextForAnOpenRun(t *testing.T) {
	r := Record{
		ID: "r", State: run.Waiting,
		Questions: []run.Question{{ID: "q1"}, {ID: "q2"}}, Waits: []control.Wait{{Question: "q2"}},
		Budget: control.Budget{Limit: run.Amount{USD: 2}, Spent: run.Amount{USD: 3}},
	}
	for reason, want := range map[run.WaitReason]string{
		run.ForLogin:    "synod resume r",
		run.ForSetup:    "synod resume r",
		run.ForBudget:   "synod resume r --budget-usd 5",
		run.ForCaller:   "synod request r",
		run.ForApproval: "synod approve r",
		run.ForConflict: "synod open r",
		run.ForAnswer:   "synod answer r q2 TEXT",
		run.ForLimit:    "synod watch r",
	} {
		r.WaitingFor = reason
		require.Equal(t, want, r.Next(), reason)
	}
}

func TestNextForAClosedRun(t *testing.T) {
	plan := &build.PlanRecord{}
	stage := func(state build.StageState) []build.StageRecord {
		return []build.StageRecord{{Node: build.Node{ID: "s", State: state}, Commit: "c"}}
	}
	finding := func(status run.FindingStatus) []analysis.Finding { return []analysis.Finding{{Status: status}} }
	proven := analysis.Finding{Statement: run.Statement{ID: "f"}, Status: run.Confirmed, Proof: &analysis.Proof{Status: analysis.Proven}}
	blind := []Dispatch{{Blind: true}}
	for _, test := range []struct {
		record Record
		want   string
	}{
		{Record{State: run.Failed, Command: "synod review --base main"}, "synod review --base main"},
		{Record{Gate: run.GateUndecided, Dispatches: blind}, "synod doctor"},
		{Record{Gate: run.GatePassed, Dispatches: blind}, "synod report r"},
		{Record{Gate: run.GateUndecided, Findings: finding(run.Unverified)}, "synod reverify r"},
		{Record{Gate: run.GateFailed, Findings: finding(run.Confirmed)}, "synod fix r"},
		{Record{Gate: run.GateFailed, Findings: []analysis.Finding{proven}}, "synod apply r --finding f"},
		{Record{Type: run.TypeFix, Plan: plan, Gate: run.GatePassed, Commit: "c"}, "synod apply r"},
		{Record{Type: run.TypeFix, Plan: plan, Stages: stage(build.StageFailed)}, "synod diff r --stage s"},
		{Record{Type: run.TypeFix, Plan: plan}, "synod report r"},
		{Record{Type: run.TypeSupervise, Gate: run.GatePassed, Commit: "c"}, "synod apply r"},
		{Record{Type: run.TypeSupervise, Gate: run.GateFailed, Commit: "c"}, "synod diff r"},
		{Record{Type: run.TypePlanning, Plan: plan, Stages: stage(build.StagePending)}, "synod run implementation --task t"},
		{Record{Type: run.TypeImplementation, Plan: plan, Stages: stage(build.StageVerified)}, "synod run final-verification --task t"},
		{Record{Type: run.TypeShip, Plan: plan, Verification: &build.Verification{}, Branch: new("b")}, "synod diff r"},
		{Record{Type: run.TypeHandoff, Plan: plan, Handoff: &handoff.Record{State: handoff.State{Pushed: true}}}, "synod reconcile --task t"},
		{Record{Type: run.TypeShip, Plan: plan, Handoff: &handoff.Record{State: handoff.State{Pushed: true, URL: "u"}}}, "synod follow --task t"},
	} {
		r := test.record
		r.ID, r.Task = "r", "t"
		r.State = cmp.Or(r.State, run.Done)
		require.Equal(t, test.want, r.Next())
	}
}

func TestAReviewThatIsCancelledInItsSummaryIsReadAndNotRepeated(t *testing.T) {
	r := Record{ID: "r", State: run.Cancelled, Command: "synod review"}
	require.Equal(t, "synod review", r.Next())
	r.Dispatches = []Dispatch{{CallKey: run.CallKey{Kind: run.KindReport}}}
	require.Equal(t, "synod report r", r.Next())
}
