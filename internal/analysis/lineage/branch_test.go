package lineage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

func TestAReviewUnderAnotherNameClosesAndLowersNoOpenFinding(t *testing.T) {
	finding := func(severity run.Severity, trend analysis.Trend) *analysis.Previous {
		return &analysis.Previous{Findings: []analysis.Earlier{{Statement: run.Statement{ID: "a", Severity: severity}, Trend: trend}}}
	}
	own := finding(run.High, analysis.TrendNew)
	require.Equal(t, own, merged(finding(run.High, ""), own))
	require.Equal(t, own, merged(finding(run.Low, analysis.TrendNew), own))
	require.Equal(t, finding(run.Critical, analysis.TrendOpen), merged(finding(run.Critical, analysis.TrendOpen), own))
}
