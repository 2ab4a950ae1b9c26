package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAnEstimateIsOnlyForTokensWithoutACost(t *testing.T) {
	for name, test := range map[string]struct {
		price Price
		usage Usage
		want  *float64
	}{
		"cached":          {Price{Input: 4, Cached: 1, Output: 10}, Usage{InputTokens: 3e6, CachedInputTokens: 1e6, OutputTokens: 1e6}, new(19.0)},
		"no cached price": {Price{Input: 4}, Usage{InputTokens: 3e6, CachedInputTokens: 1e6}, new(12.0)},
		"too many cached": {Price{Input: 4, Cached: 1}, Usage{InputTokens: 1e6, CachedInputTokens: 5e6}, new(1.0)},
		"reported":        {Price{Input: 4}, Usage{InputTokens: 1e6, CostUSD: new(2.0)}, nil},
		"no tokens":       {Price{Input: 4}, Usage{}, nil},
	} {
		test.price.Estimate(&test.usage)
		require.Equal(t, test.want, test.usage.EstimatedUSD, name)
	}
}

func TestSpendingCountsWhatIsUnknown(t *testing.T) {
	var total Spending
	total.Add(nil)
	total.Add(&Usage{InputTokens: 10, CachedInputTokens: 4, OutputTokens: 1, CostUSD: new(2.0)})
	total.Add(&Usage{InputTokens: 20, EstimatedUSD: new(0.5)})
	total.Add(&Usage{OutputTokens: 2})
	require.Equal(t, Spending{
		Calls: 4, InputTokens: 30, CachedInputTokens: 4, OutputTokens: 3,
		CostUSD: 2, EstimatedUSD: 0.5, WithoutTokens: 1, WithoutCost: 3, Estimated: 1,
	}, total)
}

func TestAUsageExceedsOnlyALimitThatIsSet(t *testing.T) {
	usage := &Usage{InputTokens: 8, OutputTokens: 2, EstimatedUSD: new(1.0)}
	for limit, want := range map[Amount]bool{
		{}: false, {USD: 1}: false, {USD: 0.5}: true, {Tokens: 10}: false, {USD: 5, Tokens: 9}: true,
	} {
		require.Equal(t, want, usage.Exceeds(limit), limit)
	}
	require.False(t, (*Usage)(nil).Exceeds(Amount{Tokens: 1}))
}
