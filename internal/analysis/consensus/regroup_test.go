package consensus

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
)

func TestOnlyARepresentativeStandsForItsGroup(t *testing.T) {
	claims := []analysis.Claim{{ID: "a", Worker: "x"}, {ID: "b", Worker: "y"}}
	grouped := Group(claims, [][]string{{"a", "b"}})
	grouped[0].ID = "b" // lasting ids come from the quotes, so a group can get that of a merged claim
	r := Regroup(Group(claims, nil), grouped)
	require.Equal(t, "b", r.RepresentedBy("a"))
	require.Empty(t, r.RepresentedBy("b"))
	require.Equal(t, []string{"b"}, r.CasesOf([]string{"a", "b", "unknown"}))
	require.Empty(t, r.NotAmong([]string{"a"}))
	require.Len(t, r.NotAmong([]string{"b"}), 1)
}
