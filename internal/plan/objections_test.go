package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestObjectionsConcernTheSameFilesAndTheSameWords(t *testing.T) {
	failed := func(id, text, waiver string) run.Criterion {
		return run.Criterion{Ruling: run.Ruling{Rule: run.Rule{ID: id, Text: text}}, Waiver: waiver}
	}
	rejections := []run.Rejection{
		{Tree: "t", Criteria: []run.Criterion{failed("old.1", "Fast.", ""), failed("c1", "No longer asked.", "")}},
		{Tree: "t", Criteria: []run.Criterion{failed("a.1", "Fast.", ""), failed("a.2", "Small.", "Never mind.")}},
		{Tree: "t", Findings: []run.Member{{Statement: run.Statement{ID: "f"}}}},
		{Findings: []run.Member{{Statement: run.Statement{ID: "of a lost commit"}}}},
	}
	criteria := []run.Rule{{ID: "a.1", Text: "Fast."}, {ID: "a.2", Text: "Small."}, {ID: "c1", Text: "New."}}
	require.Equal(t, []string{"a.1", "f"}, ObjectionsTo(rejections, "t", criteria).IDs())
	require.Empty(t, ObjectionsTo(rejections, "other", criteria).IDs())
	require.Empty(t, ObjectionsTo(rejections, "", criteria).IDs())
}

func TestOnlyAWaiverLiftsAnObjection(t *testing.T) {
	build := run.Build{
		Criteria: []string{"c"}, Objections: []string{"f"},
		Receipts: []run.Proof{{Passed: true}}, Reviews: []run.Review{{Satisfied: []string{"c"}}},
	}
	verdict, gate, _ := Assess(build, nil).Verdict(true)
	require.Equal(t, run.Blocked, verdict)
	require.Equal(t, run.GateFailed, gate)

	verdict, gate, reason := Assess(build, []run.Waiver{{ID: "f"}}).Verdict(true)
	require.Equal(t, run.Conditional, verdict)
	require.Equal(t, run.GatePassed, gate)
	require.Equal(t, "f is waived", reason)
}
