package activities

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

func TestAJournalsSummaryCountsWhatStands(t *testing.T) {
	finding := func(id string, severity run.Severity, status supervise.FindingState) supervise.TrackedFinding {
		return supervise.TrackedFinding{Statement: run.Statement{ID: id, Severity: severity}, Status: status}
	}
	require.Zero(t, summarize(supervise.Journal{}))
	summary := summarize(supervise.Journal{Findings: []supervise.TrackedFinding{
		finding("b", run.High, supervise.FindingOpen),
		finding("a", run.Low, supervise.FindingReopened),
		finding("c", run.High, supervise.FindingFixed),
		finding("d", run.High, supervise.FindingDisputed),
	}})
	require.Equal(t, JournalSummary{Open: run.ShortDigest("a", "b"), Serious: 1, Disputed: run.ShortDigest("d")}, summary)
}
