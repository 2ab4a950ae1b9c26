package answer

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
)

var (
	found    = []run.Evidence{{Checked: true}}
	notFound = []run.Evidence{{Citation: run.Citation{Path: "a.go", Quote: "made up"}}}
)

func TestOnlyWhatMattersIsAskedAboutAgain(t *testing.T) {
	answer := agent.Answer{
		Findings: []run.Statement{
			{Title: "lost", Severity: run.High, Evidence: notFound}, {Title: "small", Severity: run.Low, Evidence: notFound},
			{Title: "bare", Severity: run.High}, {Title: "sound", Severity: run.High, Evidence: found},
		},
		Votes: []run.Opinion{{ID: "1", Verdict: run.Refute}, {ID: "2", Verdict: run.Unsure}, {ID: "3", Verdict: run.Confirm}},
	}
	asked := []run.Item{{ID: "1", Severity: run.High}, {ID: "2", Severity: run.High}, {ID: "3", Severity: run.Low}}
	lines := Unquoted(run.KindInitial, answer, asked, run.Medium)
	require.Len(t, lines, 2)
	require.Contains(t, lines[0], `"lost" quotes "made up", which is not in a.go`)
	require.Equal(t, "The vote to refute 1 has no quote.", lines[1])
	require.Contains(t, Unquoted(run.KindVerify, answer, nil, run.Medium), `The finding "bare" has no quote.`)
}

func TestALaterAnswerAddsQuotesAndTakesNothingAway(t *testing.T) {
	first := agent.Answer{
		Summary: "first",
		Findings: []run.Statement{
			{ID: "1", Title: "An empty list divides by zero", Severity: run.Critical, Evidence: notFound},
			{ID: "2", Title: "The file stays open", Evidence: notFound},
			{ID: "3", Title: "Nobody checks the token", Evidence: found},
		},
		Votes: []run.Opinion{{ID: "a", Verdict: run.Refute}, {ID: "b", Verdict: run.Confirm, Evidence: found}},
	}
	later := agent.Answer{
		Findings: []run.Statement{
			{ID: "4", Title: "It divides by zero for an empty list", Severity: run.Low, Evidence: found},
			{ID: "5", Title: "Something else", Evidence: found},
		},
		Votes: []run.Opinion{{ID: "a", Verdict: run.Confirm, Evidence: found}, {ID: "b", Verdict: run.Refute, Evidence: found}},
	}
	grounded := first.Findings[0]
	grounded.Evidence = found
	require.Equal(t, agent.Answer{
		Summary:  "first",
		Findings: []run.Statement{grounded, first.Findings[1], first.Findings[2], later.Findings[1]},
		Votes:    []run.Opinion{later.Votes[0], first.Votes[1]},
	}, WithQuotesFrom(first, later))
}

func TestTheTurnForQuotesTakesBackNoFailure(t *testing.T) {
	first := agent.Answer{Criteria: []run.Assessment{
		{ID: "a", Status: run.RuleFailed, Evidence: notFound}, {ID: "b", Status: run.RuleSatisfied, Evidence: notFound},
	}}
	later := agent.Answer{Criteria: []run.Assessment{
		{ID: "a", Status: run.RuleSatisfied, Evidence: found}, {ID: "b", Status: run.RuleFailed, Evidence: found},
	}}
	require.Equal(t, []run.Assessment{first.Criteria[0], later.Criteria[1]}, WithQuotesFrom(first, later).Criteria)
}
