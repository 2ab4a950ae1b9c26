package activities

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

var (
	found    = []run.Evidence{{Citation: run.Citation{Path: "a.go", Line: 3}, Checked: true, Source: run.InSnapshot}}
	invented = []run.Evidence{{Citation: run.Citation{Path: "a.go", Line: 3}}}
)

func askedAbout(ids ...string) (input agent.CallInput) {
	for _, id := range ids {
		input.Findings = append(input.Findings, run.Item{ID: id})
	}
	return input
}

func TestAGroupKeepsOnlyKnownIDsAndEachOnce(t *testing.T) {
	parsed := agent.Answer{Groups: [][]string{{"a", "x", "b", "a"}, {"b", "c"}, {"d", "e"}}}
	keepKnown(&parsed, askedAbout("a", "b", "c", "d", "e"))
	require.Equal(t, [][]string{{"a", "b"}, {"d", "e"}}, parsed.Groups)
}

func TestTheLastVoteAndTheHarshestVerdictCount(t *testing.T) {
	input := askedAbout("a", "b")
	input.Order = &agent.BuildInput{Criteria: []run.Rule{{ID: "c1"}}}
	parsed := agent.Answer{
		Votes: []run.Opinion{{ID: "a", Verdict: run.Confirm}, {ID: "x"}, {ID: "b"}, {ID: "a", Verdict: run.Refute}},
		Criteria: []run.Assessment{
			{ID: "c1", Status: run.RuleFailed}, {ID: "c1", Status: run.RuleSatisfied}, {ID: "c2", Status: run.RuleFailed},
		},
		Resolved: []run.Opinion{{ID: "old", Reason: "first"}, {ID: "old", Reason: "last"}},
	}
	keepKnown(&parsed, input)
	require.Equal(t, []run.Opinion{{ID: "b"}, {ID: "a", Verdict: run.Refute}}, parsed.Votes)
	require.Equal(t, []run.Assessment{{ID: "c1", Status: run.RuleFailed}}, parsed.Criteria)
	require.Equal(t, []run.Opinion{{ID: "old", Reason: "last"}}, parsed.Resolved)
}

func TestOnlyAnEarlierFindingsIDIsKeptAndOnlyOnce(t *testing.T) {
	c := &call{Call: agent.Call{Run: "r"}}
	findings := []run.Statement{{ID: "old"}, {ID: "old"}, {ID: "mine"}}
	c.assignIDs(findings, askedAbout("old"))
	own := func(index string) run.Statement {
		return run.Statement{ID: run.ShortDigest("r", c.Key.String(), index)}
	}
	require.Equal(t, []run.Statement{{ID: "old"}, own("1"), own("2")}, findings)
}

func TestWhatAVerifiersAnswerCountsFor(t *testing.T) {
	review := (&call{}).review(agent.Answer{
		Criteria: []run.Assessment{
			{ID: "quoted", Status: run.RuleSatisfied, Evidence: found},
			{ID: "bare", Status: run.RuleSatisfied},
			{ID: "invented", Status: run.RuleSatisfied, Evidence: invented},
			{ID: "failed", Status: run.RuleFailed, Evidence: invented},
			{ID: "unverified", Status: run.RuleUnverified},
			{ID: "rule:explained", Status: run.RuleNotApplicable, Reason: "There is no SQL."},
			{ID: "rule:unexplained", Status: run.RuleNotApplicable, Reason: " "},
			{ID: "not-a-rule", Status: run.RuleNotApplicable, Reason: "A criterion always applies."},
		},
		Findings: []run.Statement{
			{Severity: run.High, Evidence: invented},
			{Severity: run.Medium, Evidence: found},
			{Severity: run.Low},
			{Severity: run.Medium, Evidence: invented},
		},
	})
	require.Equal(t, build.Review{
		Satisfied: []string{"quoted", "bare", "rule:explained"}, Failed: []string{"failed"},
		Uncheckable: []string{"unverified"}, Unquoted: []string{"bare"}, Serious: 1, Lesser: 2,
	}, review)
}

func TestAQuoteOfTheBriefCountsOnlyWithoutOneOfCode(t *testing.T) {
	ofBrief := run.Evidence{Checked: true, Source: run.InBrief}
	require.Equal(t, []run.Span{found[0].Span()}, claimSpans([]run.Evidence{ofBrief, found[0]}))
	require.Equal(t, []run.Span{ofBrief.Span()}, claimSpans([]run.Evidence{ofBrief, invented[0]}))
}
