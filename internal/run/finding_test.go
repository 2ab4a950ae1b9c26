package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASeverityReachesAThresholdAtOrBelowIt(t *testing.T) {
	require.True(t, Reaches(High, High))
	require.True(t, Reaches(Critical, High))
	require.False(t, Reaches(Medium, High))
	require.False(t, Reaches(Critical, ""), "there is no gate")
}
