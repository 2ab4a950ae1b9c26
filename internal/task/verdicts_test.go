package task

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

var (
	works     = run.Rule{ID: "a.1", Text: "It works."}
	testCheck = build.Check{Name: "test", Run: "go test"}
	author    = run.Seat{Name: "alpha", Provider: "alpha", Role: run.Worker}
	other     = run.Seat{Name: "beta", Provider: "beta", Role: run.Worker}
)

// verification is a final one that beta has passed, but for a change.
func verification(change func(*record.Record)) *record.Record {
	r := &record.Record{
		ID: "r", Gate: run.GatePassed, Base: "base", Brief: "Do it.", Seats: run.Seats{author, other},
		Verification: &build.Verification{Verdict: build.Accepted, Commit: "c"},
		Receipts:     []run.Receipt{{Check: testCheck.ID(), Commit: "c"}},
		Criteria:     []build.Criterion{{Ruling: run.Ruling{Rule: works, Status: run.RuleSatisfied}}},
		Dispatches: []record.Dispatch{
			{CallKey: run.CallKey{Worker: other.Name, Kind: run.KindVerify}, Status: run.CallCompleted},
		},
	}
	change(r)
	return r
}

func block(r *record.Record) {
	r.Gate, r.Verification.Verdict, r.Criteria[0].Status = run.GateFailed, build.Blocked, run.RuleFailed
	r.Criteria[0].Assessments = []run.Assessment{{Worker: other.Name, Status: run.RuleFailed}}
}

func TestOnlyAWholeVerificationBySomebodyElseSparesAHandoffItsOwn(t *testing.T) {
	demands := Demands{
		Base: "base", Checks: []build.Check{testCheck}, Criteria: []run.Rule{works}, Authors: run.Seats{author},
	}
	passed := verification(func(*record.Record) {})
	require.Equal(t, []Verified{{Run: "r", Commit: "c"}}, History{passed}.Passed(demands))
	require.Empty(t, History{passed, verification(block)}.Passed(demands))
	for name, change := range map[string]func(*record.Record){
		"it was undecided": func(r *record.Record) {
			r.Gate, r.Verification.Verdict = run.GateUndecided, build.Conditional
		},
		"only a stage's receipt": func(r *record.Record) { r.Receipts[0].Stage = "a" },
		"another criterion":      func(r *record.Record) { r.Criteria[0].Text = "It compiles." },
		"a part of the change":   func(r *record.Record) { r.Base = "later" },
		"by the author":          func(r *record.Record) { r.Dispatches[0].Worker = author.Name },
		"by a blind seat":        func(r *record.Record) { r.Dispatches[0].Blind = true },
	} {
		require.Empty(t, History{verification(change)}.Passed(demands), name)
	}
}

func TestWhichObjectionsLaterRunsTakeOver(t *testing.T) {
	ofBrief := func(brief string) func(*record.Record) {
		return func(r *record.Record) { r.Criteria[0].ID, r.Brief = build.BriefCriterion, brief }
	}
	for name, test := range map[string]struct {
		change func(*record.Record)
		stands int
	}{
		"a failed criterion":  {func(*record.Record) {}, 1},
		"a blind verifier's":  {func(r *record.Record) { r.Dispatches[0].Blind = true }, 0},
		"an unverified one":   {func(r *record.Record) { r.Criteria[0].Status = run.RuleUnverified }, 0},
		"a part of the brief": {ofBrief("Do it."), 1},
		"another brief":       {ofBrief("Do that."), 0},
	} {
		rec := verification(block)
		test.change(rec)
		rejections := History{rec}.Rejections("Do it.\n\nAnd more.")
		require.Len(t, rejections, 1, name)
		require.Len(t, rejections[0].Criteria, test.stands, name)
	}
}

func TestAnAuthorIsKnownInAnotherRoster(t *testing.T) {
	seat := func(name, model string) run.Seat { return run.Seat{Name: name, Provider: "p", Model: model} }
	for name, test := range map[string]struct {
		seats run.Seats
		want  []string
	}{
		"two seats of one model": {run.Seats{seat("p", "big"), seat("p-2", "big")}, []string{"p-2"}},
		"in another order":       {run.Seats{seat("p", "small"), seat("p-2", "big")}, []string{"p"}},
		"with another model":     {run.Seats{seat("p", "small"), other}, []string{"beta"}},
		"alone":                  {run.Seats{seat("p", "big")}, []string{}},
	} {
		require.Equal(t, test.want, Outsiders(test.seats, run.Seats{seat("p", "big")}).Names(), name)
	}
}
