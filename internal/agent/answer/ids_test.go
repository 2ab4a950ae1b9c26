package answer

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
)

func TestAnIDWithOneMeaningIsRead(t *testing.T) {
	asked := []string{"Errors", "c1", run.RulePrefix + "docs", "ab", "AB"}
	for written, want := range map[string]string{
		"errors": "Errors", "[C1]": "c1", "docs": run.RulePrefix + "docs", "ab": "ab", "Ab": "Ab", "other": "other",
	} {
		answer := agent.Answer{Rules: []run.Assessment{{ID: written}}, Votes: []run.Opinion{{ID: written}}}
		FitIDs(&answer, asked)
		require.Equal(t, want, answer.Rules[0].ID)
		require.Equal(t, want, answer.Votes[0].ID)
	}
}

func TestAVerdictUnderAWrongIDIsRefusedOnlyIfOneIsMissing(t *testing.T) {
	answer := agent.Answer{Votes: []run.Opinion{{ID: "a"}, {ID: "x"}}}
	require.ErrorContains(t, CheckIDs(answer, []string{"a", "b"}), "not asked about (x), and none for b")
	require.NoError(t, CheckIDs(answer, []string{"a"}))
	require.NoError(t, CheckIDs(answer, []string{"a", "b", "x"}))
}

func TestTheWorstPartOfACriterionDecides(t *testing.T) {
	verdicts := []run.Assessment{
		{ID: "a", Status: run.RuleFailed}, {ID: "b", Status: run.RuleSatisfied},
		{ID: "a", Status: run.RuleSatisfied}, {ID: "b", Status: run.RuleUnverified},
	}
	require.Equal(t, []run.Assessment{verdicts[0], verdicts[3]}, Harshest(verdicts))
}
