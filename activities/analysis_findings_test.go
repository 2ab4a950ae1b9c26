package activities

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/run"
)

func TestAMergedClaimRepeatsOnlyTheSameWordsAboutTheSameLines(t *testing.T) {
	var members []analysis.Claim
	var statements lineage.Case
	add := func(id, title string, line int) {
		members = append(members, analysis.Claim{ID: id, Spans: []run.Span{{File: "f", From: line, To: line}}})
		statements = append(statements, run.Statement{ID: id, Title: title})
	}
	const unchecked = "The divisor is never checked for zero"
	add("first", unchecked, 10)
	add("same", unchecked, 10)
	add("elsewhere", unchecked, 50)
	add("other words", "A lock is held across the network call", 10)
	require.Equal(t, []string{"same"}, repeatsIn(members, statements))
}
