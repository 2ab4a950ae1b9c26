package answer

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestAnIDWithOneMeaningIsRead(t *testing.T) {
	asked := []string{"Errors", "c1", run.RulePrefix + "docs", "ab", "AB"}
	for written, want := range map[string]string{
		"errors": "Errors", "[C1]": "c1", "docs": run.RulePrefix + "docs", "ab": "ab", "Ab": "Ab", "other": "other",
	} {
		answer := run.Answer{Rules: []run.Assessment{{ID: written}}, Votes: []run.Opinion{{ID: written}}}
		FitIDs(&answer, asked)
		require.Equal(t, want, answer.Rules[0].ID)
		require.Equal(t, want, answer.Votes[0].ID)
	}
}
