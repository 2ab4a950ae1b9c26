package gate

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
)

// provedCommit is a commit with evidence for everything, which each test then takes something from.
func provedCommit(purpose run.Purpose) *run.Progress {
	p := &run.Progress{Build: run.Build{
		Purpose: purpose, Criteria: []string{"c"},
		Receipts: []run.Proof{{Check: "a", Passed: true}}, Reviews: []run.Review{{Satisfied: []string{"c"}}},
	}}
	p.Supervision.Claimed = true
	return p
}

func unmet(t *testing.T, obligations []run.Obligation) []run.ObligationID {
	t.Helper()
	var ids []run.ObligationID
	for _, o := range obligations {
		if o.Status != run.GatePassed {
			require.NotEmpty(t, o.Reasons, o.ID)
			ids = append(ids, o.ID)
		}
	}
	return ids
}

func TestACommitPassesOnlyWithEvidenceForEachObligation(t *testing.T) {
	type ids = []run.ObligationID
	failing := func(p *run.Progress) { p.Build.Receipts = append(p.Build.Receipts, run.Proof{Check: "b"}) }
	rejected := func(p *run.Progress) { p.Build.Objections = []string{"f"} }
	reviewed := func(reviews ...run.Review) func(*run.Progress) {
		return func(p *run.Progress) { p.Build.Reviews = reviews }
	}
	proved := func(receipts ...run.Proof) func(*run.Progress) {
		return func(p *run.Progress) { p.Build.Receipts = receipts }
	}
	c := []string{"c"}
	for name, test := range map[string]struct {
		change  func(*run.Progress)
		waiver  run.Waiver
		gate    run.Gate
		verdict run.FinalVerdict
		unmet   ids
	}{
		"all is well":         {func(*run.Progress) {}, run.Waiver{}, run.GatePassed, run.Accepted, nil},
		"no receipt":          {proved(), run.Waiver{}, run.GateUndecided, run.Conditional, ids{run.ChecksPassed}},
		"only a hook":         {proved(run.Proof{Passed: true, Hook: true}), run.Waiver{}, run.GateUndecided, run.Conditional, ids{run.ChecksPassed}},
		"one failing":         {failing, run.Waiver{}, run.GateFailed, run.Blocked, ids{run.ChecksPassed}},
		"one waived":          {failing, run.Waiver{ID: "b"}, run.GatePassed, run.Conditional, nil},
		"waived elsewhere":    {failing, run.Waiver{ID: "b", Stage: "other"}, run.GateFailed, run.Blocked, ids{run.ChecksPassed}},
		"the only one waived": {proved(run.Proof{Check: "b"}), run.Waiver{ID: "b"}, run.GateUndecided, run.Conditional, ids{run.ChecksPassed}},
		"one disagrees": {
			reviewed(run.Review{Satisfied: c}, run.Review{Failed: c}), run.Waiver{}, run.GateFailed, run.Blocked, ids{run.CriteriaMet},
		},
		"it was left out":        {reviewed(run.Review{}), run.Waiver{}, run.GateFailed, run.Conditional, ids{run.CriteriaMet}},
		"a serious finding":      {reviewed(run.Review{Satisfied: c, Serious: 1}), run.Waiver{}, run.GateFailed, run.Blocked, ids{run.NoneSerious}},
		"a lesser finding":       {reviewed(run.Review{Satisfied: c, Lesser: 1}), run.Waiver{}, run.GatePassed, run.Conditional, nil},
		"waived, and no verdict": {reviewed(), run.Waiver{ID: "c"}, run.GateUndecided, run.Conditional, ids{run.VerifierAnswered}},
		"waived, and blind":      {reviewed(run.Review{Blind: true}), run.Waiver{ID: "c"}, run.GateUndecided, run.Conditional, ids{run.VerifierAnswered}},
		"rejected before":        {rejected, run.Waiver{}, run.GateFailed, run.Blocked, ids{run.NotRejected}},
		"that is waived":         {rejected, run.Waiver{ID: "f"}, run.GatePassed, run.Conditional, nil},
	} {
		p := provedCommit(run.OfResult)
		p.Waivers = []run.Waiver{test.waiver}
		test.change(p)
		obligations := Obligations(run.WorkflowVerify, run.Input{}, p)
		require.Equal(t, test.gate, Worst(obligations), name)
		require.Equal(t, test.unmet, unmet(t, obligations), name)
		verdict, reason := plan.Assess(p.Build, p.Waivers).Verdict(test.gate)
		require.Equal(t, test.verdict, verdict, name)
		require.Equal(t, verdict == run.Accepted, reason == "", name)
	}
}

func TestWhatNoVerifierCanCheckLeavesAStageUndecided(t *testing.T) {
	p := provedCommit(run.OfStage)
	p.Build.Reviews = []run.Review{{Uncheckable: []string{"c"}}}
	require.Equal(t, run.GateUndecided, Worst(Obligations(run.WorkflowStage, run.Input{}, p)))

	p.Build.Reviews = append(p.Build.Reviews, run.Review{Satisfied: []string{"c"}, Unquoted: []string{"c"}})
	obligations := Obligations(run.WorkflowStage, run.Input{}, p)
	require.Equal(t, run.GatePassed, Worst(obligations), "another verifier could")
	require.Contains(t, obligations[2].Reasons, "No quote backs the verdict on the criterion c.")

	p.Build.GaveUp = true
	require.Equal(t, []run.ObligationID{run.WorkFinished}, unmet(t, Obligations(run.WorkflowStage, run.Input{}, p)))
}

func TestSupervisedWorkNeedsAClaimAndAProof(t *testing.T) {
	audited := run.Input{Seats: run.Seats{{Role: run.Auditor}}}
	gateOf := func(in run.Input, change func(*run.Progress)) run.Gate {
		p := provedCommit(run.OfContract)
		change(p)
		return Worst(Obligations(run.WorkflowSupervise, in, p))
	}
	unreviewed := func(p *run.Progress) { p.Build.Reviews = nil }
	require.Equal(t, run.GatePassed, gateOf(audited, func(*run.Progress) {}))
	require.Equal(t, run.GateUndecided, gateOf(audited, unreviewed))
	require.Equal(t, run.GatePassed, gateOf(run.Input{}, unreviewed))
	require.Equal(t, run.GateUndecided, gateOf(audited, func(p *run.Progress) { p.Supervision.Claimed = false }))
	require.Equal(t, run.GateUndecided, gateOf(run.Input{}, func(p *run.Progress) { p.Gaps = []run.Gap{{Blind: true}} }))
	require.Equal(t, run.GateUndecided, gateOf(audited, func(p *run.Progress) { p.Build.Receipts = nil }))
	require.Equal(t, run.GatePassed, gateOf(audited, func(p *run.Progress) {
		p.Build.Receipts, p.Supervision.Grounds = nil, run.ByApproval
	}))
}

func TestAShipNeedsItsStagesAndAVerificationOfItsResult(t *testing.T) {
	verified := run.Node{Run: "r", State: run.StageVerified}
	undecided := run.Node{Run: "r", State: run.StageFailed, Undecided: true}
	blocked := run.Node{Run: "r", State: run.StageBlocked}
	passed := run.Judgement{Commit: "c", Gate: run.GatePassed}
	for name, test := range map[string]struct {
		stages []run.Node
		final  run.Judgement
		want   run.Gate
	}{
		"all is well":           {[]run.Node{verified}, passed, run.GatePassed},
		"no verification":       {[]run.Node{verified}, run.Judgement{}, run.GateUndecided},
		"one of another commit": {[]run.Node{verified}, run.Judgement{Commit: "d", Gate: run.GatePassed}, run.GateUndecided},
		"one that failed":       {[]run.Node{verified}, run.Judgement{Commit: "c", Gate: run.GateFailed}, run.GateFailed},
		"a stage never ran":     {[]run.Node{{Run: "r", State: run.StagePending}}, passed, run.GateFailed},
		"behind an undecided":   {[]run.Node{blocked, undecided}, passed, run.GateUndecided},
		"behind another run's":  {[]run.Node{blocked, {State: run.StageFailed}}, passed, run.GateFailed},
	} {
		p := &run.Progress{Stages: test.stages, Result: "c", Final: test.final}
		require.Equal(t, test.want, Worst(Obligations(run.WorkflowShip, run.Input{Run: "r"}, p)), name)
	}
}
