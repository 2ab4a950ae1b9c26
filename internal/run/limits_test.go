package run

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestFiguresBeyondBeliefAreUnknown(t *testing.T) {
	for _, cost := range []float64{-1, 1e308, math.Inf(1), math.NaN()} {
		require.Nil(t, Usage{CostUSD: &cost}.Known(), cost)
	}
	require.Nil(t, Usage{InputTokens: math.MaxInt64, OutputTokens: 1}.Known())
}

func TestAnyTimeOfAProvidersCanBeStored(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	require.Zero(t, ClampTime(time.Time{}, now))
	require.Equal(t, now.Add(time.Hour), ClampTime(now.Add(time.Hour), now))
	require.Equal(t, now.Add(MaxDuration), ClampTime(now.AddDate(9000, 0, 0), now))
	require.Equal(t, now.Add(-MaxDuration), ClampTime(now.AddDate(-9000, 0, 0), now))
}
