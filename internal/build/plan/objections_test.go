package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

func TestObjectionsConcernTheSameFilesAndTheSameWords(t *testing.T) {
	failed := func(id, text, waiver string) build.Criterion {
		return build.Criterion{Ruling: run.Ruling{Rule: run.Rule{ID: id, Text: text}}, Waiver: waiver}
	}
	rejections := []build.Rejection{
		{Tree: "t", Criteria: []build.Criterion{failed("old.1", "Fast.", ""), failed("c1", "No longer asked.", "")}},
		{Tree: "t", Criteria: []build.Criterion{failed("a.1", "Fast.", ""), failed("a.2", "Small.", "Never mind.")}},
		{Tree: "t", Findings: []run.Member{{Statement: run.Statement{ID: "f"}}}},
		{Findings: []run.Member{{Statement: run.Statement{ID: "of a lost commit"}}}},
	}
	criteria := []run.Rule{{ID: "a.1", Text: "Fast."}, {ID: "a.2", Text: "Small."}, {ID: "c1", Text: "New."}}
	require.Equal(t, []string{"a.1", "f"}, ObjectionsTo(rejections, "t", criteria).IDs())
	require.Empty(t, ObjectionsTo(rejections, "other", criteria).IDs())
	require.Empty(t, ObjectionsTo(rejections, "", criteria).IDs())
}
