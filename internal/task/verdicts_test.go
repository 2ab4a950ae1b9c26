package task

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

var (
	works     = run.Rule{ID: "a.1", Text: "It works."}
	testCheck = run.Check{Name: "test", Run: "go test"}
	author    = run.Seat{Name: "alpha", Provider: "alpha", Role: run.Worker}
	other     = run.Seat{Name: "beta", Provider: "beta", Role: run.Worker}
)

// verification is a final one that beta has passed, but for a change.
func verification(change func(*run.Record)) *run.Record {
	r := &run.Record{
		ID: "r", Gate: run.GatePassed, Base: "base", Brief: "Do it.", Seats: run.Seats{author, other},
		Verification: &run.Verification{Verdict: run.Accepted, Commit: "c"},
		Receipts:     []run.Receipt{{Check: testCheck.ID(), Commit: "c"}},
		Criteria:     []run.Criterion{{Ruling: run.Ruling{Rule: works, Status: run.RuleSatisfied}}},
		Dispatches: []run.Dispatch{
			{CallKey: run.CallKey{Worker: other.Name, Kind: run.KindVerify}, Status: run.CallCompleted},
		},
	}
	change(r)
	return r
}

func block(r *run.Record) {
	r.Gate, r.Verification.Verdict, r.Criteria[0].Status = run.GateFailed, run.Blocked, run.RuleFailed
	r.Criteria[0].Assessments = []run.Assessment{{Worker: other.Name, Status: run.RuleFailed}}
}

func TestOnlyAWholeVerificationBySomebodyElseSparesAHandoffItsOwn(t *testing.T) {
	demands := Demands{
		Base: "base", Checks: []run.Check{testCheck}, Criteria: []run.Rule{works}, Authors: run.Seats{author},
	}
	passed := verification(func(*run.Record) {})
	require.Equal(t, []Verified{{Run: "r", Commit: "c"}}, History{passed}.Passed(demands))
	require.Empty(t, History{passed, verification(block)}.Passed(demands))
	for name, change := range map[string]func(*run.Record){
		"it was undecided": func(r *run.Record) {
			r.Gate, r.Verification.Verdict = run.GateUndecided, run.Conditional
		},
		"only a stage's receipt": func(r *run.Record) { r.Receipts[0].Stage = "a" },
		"another criterion":      func(r *run.Record) { r.Criteria[0].Text = "It compiles." },
		"a part of the change":   func(r *run.Record) { r.Base = "later" },
		"by the author":          func(r *run.Record) { r.Dispatches[0].Worker = author.Name },
		"by a blind seat":        func(r *run.Record) { r.Dispatches[0].Blind = true },
	} {
		require.Empty(t, History{verification(change)}.Passed(demands), name)
	}
}

func TestWhichObjectionsLaterRunsTakeOver(t *testing.T) {
	ofBrief := func(brief string) func(*run.Record) {
		return func(r *run.Record) { r.Criteria[0].ID, r.Brief = run.BriefCriterion, brief }
	}
	for name, test := range map[string]struct {
		change func(*run.Record)
		stands int
	}{
		"a failed criterion":  {func(*run.Record) {}, 1},
		"a blind verifier's":  {func(r *run.Record) { r.Dispatches[0].Blind = true }, 0},
		"an unverified one":   {func(r *run.Record) { r.Criteria[0].Status = run.RuleUnverified }, 0},
		"a part of the brief": {ofBrief("Do it."), 1},
		"another brief":       {ofBrief("Do that."), 0},
	} {
		record := verification(block)
		test.change(record)
		rejections := History{record}.Rejections("Do it.\n\nAnd more.")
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
