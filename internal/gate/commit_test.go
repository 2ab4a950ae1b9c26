package gate

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/supervise"
)

// provedCommit is a commit with evidence for everything, which each test then takes something from.
func provedCommit(purpose build.Purpose) *state.Progress {
	p := &state.Progress{}
	p.Build = build.State{
		Purpose: purpose, Criteria: []string{"c"},
		Receipts: []build.CheckResult{{Check: "a", Passed: true}}, Reviews: []build.Review{{Satisfied: []string{"c"}}},
	}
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
	failing := func(p *state.Progress) { p.Build.Receipts = append(p.Build.Receipts, build.CheckResult{Check: "b"}) }
	rejected := func(p *state.Progress) { p.Build.Objections = []string{"f"} }
	reviewed := func(reviews ...build.Review) func(*state.Progress) {
		return func(p *state.Progress) { p.Build.Reviews = reviews }
	}
	proved := func(receipts ...build.CheckResult) func(*state.Progress) {
		return func(p *state.Progress) { p.Build.Receipts = receipts }
	}
	c := []string{"c"}
	for name, test := range map[string]struct {
		change  func(*state.Progress)
		waiver  run.Waiver
		gate    run.Gate
		verdict build.FinalVerdict
		unmet   ids
	}{
		"all is well":         {func(*state.Progress) {}, run.Waiver{}, run.GatePassed, build.Accepted, nil},
		"no receipt":          {proved(), run.Waiver{}, run.GateUndecided, build.Conditional, ids{run.ChecksPassed}},
		"only a hook":         {proved(build.CheckResult{Passed: true, Hook: true}), run.Waiver{}, run.GateUndecided, build.Conditional, ids{run.ChecksPassed}},
		"one failing":         {failing, run.Waiver{}, run.GateFailed, build.Blocked, ids{run.ChecksPassed}},
		"one waived":          {failing, run.Waiver{ID: "b"}, run.GatePassed, build.Conditional, nil},
		"waived elsewhere":    {failing, run.Waiver{ID: "b", Stage: "other"}, run.GateFailed, build.Blocked, ids{run.ChecksPassed}},
		"the only one waived": {proved(build.CheckResult{Check: "b"}), run.Waiver{ID: "b"}, run.GateUndecided, build.Conditional, ids{run.ChecksPassed}},
		"one disagrees": {
			reviewed(build.Review{Satisfied: c}, build.Review{Failed: c}), run.Waiver{}, run.GateFailed, build.Blocked, ids{run.CriteriaMet},
		},
		"it was left out":        {reviewed(build.Review{}), run.Waiver{}, run.GateFailed, build.Conditional, ids{run.CriteriaMet}},
		"a serious finding":      {reviewed(build.Review{Satisfied: c, Serious: 1}), run.Waiver{}, run.GateFailed, build.Blocked, ids{run.NoneSerious}},
		"a lesser finding":       {reviewed(build.Review{Satisfied: c, Lesser: 1}), run.Waiver{}, run.GatePassed, build.Conditional, nil},
		"waived, and no verdict": {reviewed(), run.Waiver{ID: "c"}, run.GateUndecided, build.Conditional, ids{run.VerifierAnswered}},
		"waived, and blind":      {reviewed(build.Review{Blind: true}), run.Waiver{ID: "c"}, run.GateUndecided, build.Conditional, ids{run.VerifierAnswered}},
		"rejected before":        {rejected, run.Waiver{}, run.GateFailed, build.Blocked, ids{run.NotRejected}},
		"that is waived":         {rejected, run.Waiver{ID: "f"}, run.GatePassed, build.Conditional, nil},
	} {
		p := provedCommit(build.OfResult)
		p.Waivers = []run.Waiver{test.waiver}
		test.change(p)
		obligations := OfVerification(state.Input{}, p)
		require.Equal(t, test.gate, Worst(obligations), name)
		require.Equal(t, test.unmet, unmet(t, obligations), name)
		verdict, reason := plan.Assess(p.Build, p.Waivers).Verdict(test.gate)
		require.Equal(t, test.verdict, verdict, name)
		require.Equal(t, verdict == build.Accepted, reason == "", name)
	}
}

func TestWhatNoVerifierCanCheckLeavesAStageUndecided(t *testing.T) {
	p := provedCommit(build.OfStage)
	p.Build.Reviews = []build.Review{{Uncheckable: []string{"c"}}}
	require.Equal(t, run.GateUndecided, Worst(OfStage(state.Input{}, p)))

	p.Build.Reviews = append(p.Build.Reviews, build.Review{Satisfied: []string{"c"}, Unquoted: []string{"c"}})
	obligations := OfStage(state.Input{}, p)
	require.Equal(t, run.GatePassed, Worst(obligations), "another verifier could")
	require.Contains(t, obligations[2].Reasons, "No quote backs the verdict on the criterion c.")

	p.Build.GaveUp = true
	require.Equal(t, []run.ObligationID{run.WorkFinished}, unmet(t, OfStage(state.Input{}, p)))
}

func TestSupervisedWorkNeedsAClaimAndAProof(t *testing.T) {
	audited := state.Input{Seats: run.Seats{{Role: run.Auditor}}}
	gateOf := func(in state.Input, change func(*state.Progress)) run.Gate {
		p := provedCommit(build.OfContract)
		change(p)
		return Worst(OfSupervision(in, p))
	}
	unreviewed := func(p *state.Progress) { p.Build.Reviews = nil }
	require.Equal(t, run.GatePassed, gateOf(audited, func(*state.Progress) {}))
	require.Equal(t, run.GateUndecided, gateOf(audited, unreviewed))
	require.Equal(t, run.GatePassed, gateOf(state.Input{}, unreviewed))
	require.Equal(t, run.GateUndecided, gateOf(audited, func(p *state.Progress) { p.Supervision.Claimed = false }))
	require.Equal(t, run.GateUndecided, gateOf(state.Input{}, func(p *state.Progress) { p.Gaps = []state.Gap{{Blind: true}} }))
	require.Equal(t, run.GateUndecided, gateOf(audited, func(p *state.Progress) { p.Build.Receipts = nil }))
	require.Equal(t, run.GatePassed, gateOf(audited, func(p *state.Progress) {
		p.Build.Receipts, p.Supervision.Grounds = nil, supervise.ByApproval
	}))
}

func TestAShipNeedsItsStagesAndAVerificationOfItsResult(t *testing.T) {
	verified := build.Node{Run: "r", State: build.StageVerified}
	undecided := build.Node{Run: "r", State: build.StageFailed, Undecided: true}
	blocked := build.Node{Run: "r", State: build.StageBlocked}
	passed := build.Judgement{Commit: "c", Gate: run.GatePassed}
	for name, test := range map[string]struct {
		stages []build.Node
		final  build.Judgement
		want   run.Gate
	}{
		"all is well":           {[]build.Node{verified}, passed, run.GatePassed},
		"no verification":       {[]build.Node{verified}, build.Judgement{}, run.GateUndecided},
		"one of another commit": {[]build.Node{verified}, build.Judgement{Commit: "d", Gate: run.GatePassed}, run.GateUndecided},
		"one that failed":       {[]build.Node{verified}, build.Judgement{Commit: "c", Gate: run.GateFailed}, run.GateFailed},
		"a stage never ran":     {[]build.Node{{Run: "r", State: build.StagePending}}, passed, run.GateFailed},
		"behind an undecided":   {[]build.Node{blocked, undecided}, passed, run.GateUndecided},
		"behind another run's":  {[]build.Node{blocked, {State: build.StageFailed}}, passed, run.GateFailed},
	} {
		p := &state.Progress{Work: build.Work{Stages: test.stages, Result: "c", Final: test.final}}
		require.Equal(t, test.want, Worst(OfShip(state.Input{Run: "r"}, p)), name)
	}
}
