package build

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestANewCommitKeepsNoVerdictOnTheLast(t *testing.T) {
	b := State{
		Base: "base", Commit: "old", Attempts: 2, Stuck: true, Tree: "tree", Repeated: true, Rewritten: 1,
		Receipts: []CheckResult{{File: run.Ref{Path: "receipt"}}}, Reviews: []Review{{}},
		Suspects: run.Ref{Path: "suspects"}, Objections: []string{"c1"},
	}
	b.MoveTo("new")
	require.Equal(t, State{Base: "base", Commit: "new", Attempts: 2, Earlier: []run.Ref{{Path: "receipt"}}}, b)
}

func TestOneSightedReviewIsEnough(t *testing.T) {
	require.False(t, (&State{}).ReviewedBlind())
	require.True(t, (&State{Reviews: []Review{{Blind: true}}}).ReviewedBlind())
	require.False(t, (&State{Reviews: []Review{{Blind: true}, {}}}).ReviewedBlind())
}

func TestHookEditsAreNotedOnceAndBounded(t *testing.T) {
	var b State
	b.NoteHookEdits("fmt", Rewrite{Paths: []string{"a", "a"}, Commit: "c"})
	b.NoteHookEdits("fmt", Rewrite{Paths: []string{"a"}})
	require.Equal(t, []HookEdit{{Hook: "fmt", Path: "a", Kept: true}, {Hook: "fmt", Path: "a"}}, b.HookEdits)
	for i := range maxHookEdits {
		b.NoteHookEdits("fmt", Rewrite{Paths: []string{strconv.Itoa(i)}})
	}
	require.Len(t, b.HookEdits, maxHookEdits)
}

func TestARejectionHoldsOnlyWhatSightedVerifiersFoundSerious(t *testing.T) {
	failedBy := func(id, worker string) Criterion {
		assessments := []run.Assessment{{Worker: worker, Status: run.RuleFailed}}
		return Criterion{Ruling: run.Ruling{Rule: run.Rule{ID: id}, Status: run.RuleFailed, Assessments: assessments}}
	}
	raisedBy := func(worker string, severity run.Severity) run.Member {
		return run.Member{Worker: worker, Statement: run.Statement{Severity: severity}}
	}
	var r Rejection
	r.Oppose(
		[]Criterion{failedBy("c1", "blind"), failedBy("c2", "a")},
		[]run.Member{raisedBy("blind", run.Critical), raisedBy("a", run.Medium), raisedBy("a", run.High)},
		func(worker string) bool { return worker != "blind" },
	)
	require.Equal(t, Rejection{Criteria: []Criterion{failedBy("c2", "a")}, Findings: []run.Member{raisedBy("a", run.High)}}, r)
}

func TestACheckKeepsItsID(t *testing.T) {
	require.Equal(t, "unit", Check{Name: "unit", Run: "true", FormerID: "old"}.ID())
	require.Equal(t, "old", Check{Run: "true", FormerID: "old"}.ID())
	require.Equal(t, "b5bea41b", Check{Run: "true"}.ID())
}
