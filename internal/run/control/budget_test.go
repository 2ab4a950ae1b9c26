package control

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestWhatStopsTheNextCall(t *testing.T) {
	const unknown = "a call's usage is unknown, so the budget cannot be kept"
	dollars, tokens := run.Amount{USD: 2}, run.Amount{Tokens: 100}
	for name, test := range map[string]struct {
		limit          run.Amount
		call           run.Outcome
		obstacle, flag string
	}{
		"within it":         {dollars, run.Outcome{Usage: &run.Usage{CostUSD: new(1.0)}}, "", ""},
		"exactly spent":     {dollars, run.Outcome{Usage: &run.Usage{CostUSD: new(2.0)}}, "$2 of $2 are spent", " --budget-usd 4"},
		"by an estimate":    {dollars, run.Outcome{Usage: &run.Usage{EstimatedUSD: new(3.0)}}, "$3 of $2 are spent", " --budget-usd 5"},
		"tokens":            {tokens, run.Outcome{Usage: &run.Usage{InputTokens: 150}}, "150 of 100 tokens are spent", " --budget-tokens 250"},
		"no price":          {dollars, run.Outcome{Usage: &run.Usage{InputTokens: 1}}, unknown, ""},
		"no tokens":         {tokens, run.Outcome{Usage: &run.Usage{CostUSD: new(1.0)}}, unknown, ""},
		"no usage":          {dollars, run.Outcome{Code: run.CodeTimeout}, unknown, ""},
		"no model was used": {dollars, run.Outcome{Code: run.CodeLogin}, "", ""},
	} {
		budget := Budget{Limit: test.limit}
		budget.Charge(test.call)
		require.Equal(t, test.obstacle, budget.Obstacle(), name)
		require.Equal(t, test.flag, budget.RaiseFlag(), name)
	}
}

func TestAResumeRaisesOnlyTheLimitThatItNames(t *testing.T) {
	budget := Budget{Limit: run.Amount{USD: 2, Tokens: 100}, Spent: run.Amount{USD: 3, Tokens: 40}, Unknown: 1}
	require.Equal(t, run.Amount{Tokens: 60}, budget.Left())
	raised := budget.Raised(Resume{BudgetUSD: 5})
	require.Equal(t, Budget{Limit: run.Amount{USD: 5, Tokens: 100}, Spent: budget.Spent}, raised)
}
