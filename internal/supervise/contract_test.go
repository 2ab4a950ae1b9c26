package supervise

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func TestTheObjectiveIsDemandedExactlyOnce(t *testing.T) {
	c := Contract{Objective: "Make it fast."}
	_, criteria := c.Demands()
	require.Equal(t, []run.Rule{{ID: "c1", Text: "Make it fast."}}, criteria)

	c.Criteria = run.Numbered([]string{"It takes 1 s."})
	c.Rules = []run.Rule{{ID: "deps", Text: "Add no dependency."}}
	_, criteria = c.Demands()
	require.Equal(t, []run.Rule{
		{ID: "c1", Text: "It takes 1 s."}, {ID: "objective", Text: "Make it fast."}, {ID: "rule:deps", Text: "Add no dependency."},
	}, criteria)
}

func TestAnAmendmentKeepsTheConfiguredChecksAndWhatItLeavesOut(t *testing.T) {
	configured, own := build.Check{Name: "unit", Run: "go test"}, build.Check{Run: "make old"}
	c := Contract{Objective: "old", Criteria: run.Numbered([]string{"kept"}), Checks: []build.Check{own, configured}}

	amended := c.Amended(control.Amend{Checks: []string{"go test", "make new"}})
	require.Equal(t, Contract{Objective: "old", Criteria: c.Criteria, Checks: []build.Check{configured, {Run: "make new"}}}, amended)
	require.Equal(t, run.List[build.Check]{own, configured}, c.Checks, "the old contract is unchanged")

	amended = c.Amended(control.Amend{Objective: "new", Criteria: []string{"other"}})
	require.Equal(t, Contract{Objective: "new", Criteria: []run.Rule{{ID: "c1", Text: "other"}}, Checks: c.Checks}, amended)
}
