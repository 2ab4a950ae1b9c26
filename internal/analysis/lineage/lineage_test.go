package lineage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

// everyQuote finds each quote on the same line.
func everyQuote(c run.Citation) run.Evidence {
	c.Line = 1
	return run.Evidence{Citation: c, Checked: true, Source: run.InSnapshot, EndLine: 1}
}

func onTheLine(title string) run.Statement {
	return run.Statement{Title: title, Evidence: []run.Evidence{everyQuote(run.Citation{Path: "a.go", Quote: "open(path)"})}}
}

var leak, traversal = onTheLine("The file handle is never closed"), onTheLine("A user can read any path with dots")

func TestTwoFindingsOnOneLineKeepTheirIDs(t *testing.T) {
	tracer := Tracer{Spec: &frozen.Spec{}, Locate: everyQuote}
	first := tracer.Identify([]Case{{leak}, {traversal}})
	require.NotEqual(t, first[0].ID, first[1].ID)
	require.Equal(t, []analysis.Identity{first[1], first[0]}, tracer.Identify([]Case{{traversal}, {leak}}))

	tracer.Spec.Previous = &analysis.Previous{Findings: []analysis.Earlier{{Statement: leak}, {Statement: traversal}}}
	for i := range first {
		tracer.Spec.Previous.Findings[i].ID = first[i].ID
	}
	require.Equal(t, first[:1], tracer.Identify([]Case{{onTheLine("Leaks the file handle")}}))
}

func TestADismissalDoesNotCoverAnotherFaultOnItsLine(t *testing.T) {
	tracer := Tracer{Spec: &frozen.Spec{Dismissals: []analysis.Dismissal{{Title: leak.Title, Evidence: run.Anchors(leak.Evidence)}}}, Locate: everyQuote}
	identities := tracer.Identify([]Case{{onTheLine("Leaks the file handle")}, {traversal, leak}})
	require.Equal(t, 1, identities[0].Dismissal)
	require.Zero(t, identities[1].Dismissal)
}

func TestAProvenFindingComesBackAndKeepsItsIDFromOtherFaults(t *testing.T) {
	tracer := Tracer{Spec: &frozen.Spec{}, Locate: everyQuote}
	proven := analysis.Earlier{Statement: leak, Trend: analysis.TrendNew}
	proven.ID = tracer.anchor(leak)
	tracer.Spec.Previous = &analysis.Previous{Findings: []analysis.Earlier{proven}}
	other := []Case{{onTheLine("The file handle is shared by several threads")}}
	require.Equal(t, proven.ID, tracer.Identify(other)[0].ID, "without a proof, a few shared words are enough")

	tracer.Spec.Proofs.Earlier = []analysis.EarlierProof{{Finding: proven.ID, Result: analysis.ProofResult{Status: analysis.Proven}}}
	require.Equal(t, proven.ID, tracer.Identify([]Case{{leak}})[0].ID)
	identities := tracer.Identify(other)
	require.NotEqual(t, proven.ID, identities[0].ID)
	_, again := tracer.Unraised(identities, nil)
	require.Len(t, again, 1, "also in a review without a gate")

	tracer.Spec.Dismissals = []analysis.Dismissal{{Title: leak.Title, Evidence: run.Anchors(leak.Evidence)}}
	_, again = tracer.Unraised(identities, nil)
	require.Empty(t, again)
}
