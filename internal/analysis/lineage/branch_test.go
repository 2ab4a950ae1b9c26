package lineage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestAReviewUnderAnotherNameClosesAndLowersNoOpenFinding(t *testing.T) {
	finding := func(severity run.Severity, trend run.Trend) *run.Previous {
		return &run.Previous{Findings: []run.Earlier{{Statement: run.Statement{ID: "a", Severity: severity}, Trend: trend}}}
	}
	own := finding(run.High, run.TrendNew)
	require.Equal(t, own, merged(finding(run.High, ""), own))
	require.Equal(t, own, merged(finding(run.Low, run.TrendNew), own))
	require.Equal(t, finding(run.Critical, run.TrendOpen), merged(finding(run.Critical, run.TrendOpen), own))
}
