package cli

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func TestShowFindsTheRunWithTheVotesAndTheLatestWord(t *testing.T) {
	here := run.Repository{GitDir: "here"}
	raised := func(id string) analysis.Finding { return analysis.Finding{Statement: run.Statement{ID: id}} }
	records := []*record.Record{
		{ID: "other", CreatedAt: time.Unix(3, 0), Findings: []analysis.Finding{raised("ab1"), raised("cc")}},
		{ID: "second", CreatedAt: time.Unix(2, 0), Repository: here, Earlier: []analysis.Earlier{
			{Statement: run.Statement{ID: "ab1"}, Trend: analysis.TrendOpen},
			{Statement: run.Statement{ID: "ab2"}, Trend: analysis.TrendFixed, Reason: "It has a guard."},
			{Statement: run.Statement{ID: "ab3"}, Trend: analysis.TrendOpen},
		}},
		{ID: "first", CreatedAt: time.Unix(1, 0), Repository: here, Findings: []analysis.Finding{raised("ab1"), raised("ab2")}},
	}
	for id, want := range map[string]struct {
		run   string
		later *report.Later
	}{
		"ab1": {"first", &report.Later{Run: "second", Trend: analysis.TrendOpen}},
		"ab2": {"first", &report.Later{Run: "second", Trend: analysis.TrendFixed, Reason: "It has a guard."}},
		"ab3": {"second", &report.Later{Run: "second", Trend: analysis.TrendOpen}},
		"c":   {"other", nil},
	} {
		single, err := findingToShow(records, here, id)
		require.NoError(t, err)
		require.Equal(t, want.run, single.Run, id)
		require.Equal(t, want.later, single.Later, id)
	}
	for id, advice := range map[string]string{"ab": "ab1, ab3", "": "report last", "zz": "report last", "fir": "synod report first"} {
		_, err := findingToShow(records, here, id)
		require.True(t, fault.IsUsage(err), id)
		require.Contains(t, fault.NextStep(err), advice)
	}
}
