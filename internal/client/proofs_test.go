package client

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func TestOnlyProvenFindingsCanBeTaken(t *testing.T) {
	finding := func(id string, proof *analysis.Proof) analysis.Finding {
		return analysis.Finding{Statement: run.Statement{ID: id, Title: "T"}, Status: run.Confirmed, Proof: proof}
	}
	r := &record.Record{ID: "r", State: run.Done, Findings: []analysis.Finding{
		finding("aa1", &analysis.Proof{Status: analysis.Proven}),
		finding("ab2", &analysis.Proof{Status: analysis.NotReproduced, Reason: "The tests passed."}),
		finding("c3", nil),
	}}
	taken, err := ProvenFindings(r, []string{"aa", "aa1"})
	require.NoError(t, err)
	require.Equal(t, []analysis.Finding{r.Findings[0]}, taken)

	for id, want := range map[string][2]string{
		"a":  {`"a" is the start of 2 findings' ids`, "give more"},
		"ab": {"finding ab2 is not proven (not_reproduced): The tests passed", "synod reverify r ab2 --prove"},
		"c":  {"finding c3 has no proof", "synod fix r c3"},
		"d":  {`run r has no finding "d"`, "proven findings: aa1"},
		"":   {`run r has no finding ""`, "proven findings: aa1"},
	} {
		_, err := ProvenFindings(r, []string{"aa", id})
		require.ErrorContains(t, err, want[0])
		require.Contains(t, fault.NextStep(err), want[1])
		require.True(t, fault.IsUsage(err))
	}
	require.EqualError(t, errOnlyProofs(r), "run r has made no commit, but has a test and a fix for aa1 (T)")

	r.State = run.Running
	_, err = ProvenFindings(r, []string{"c"})
	require.Equal(t, "synod watch r", fault.NextStep(err))
}
