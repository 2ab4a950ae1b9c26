package lineage

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func rated(s run.Statement, id string, severity run.Severity) run.Statement {
	s.ID, s.Severity = id, severity
	return s
}

// afterAMerge follows a review that has confirmed the leak, and merged the traversal into it.
func afterAMerge(threshold run.Severity) Tracer {
	spec := gatedAt(threshold)
	spec.Previous = &analysis.Previous{Findings: []analysis.Earlier{
		{Statement: rated(leak, "leak", run.High), Status: run.Confirmed, Trend: analysis.TrendNew},
		{Statement: rated(traversal, "merged", run.High), Status: run.Unverified, Trend: analysis.TrendNew, MergedInto: "leak"},
	}}
	return Tracer{Spec: spec, Locate: everyQuote}
}

func TestAMergedFindingStaysInItsGroup(t *testing.T) {
	leak, traversal := rated(leak, "a", run.High), rated(traversal, "b", run.High)
	for name, test := range map[string]struct {
		cases []Case
		// again has the id of a case and that of its carried claim.
		again [][2]string
	}{
		"both are raised again":       {[]Case{{leak, traversal}}, nil},
		"it is raised as less severe": {[]Case{{leak, rated(traversal, "b", run.Low)}}, [][2]string{{"leak", "merged"}}},
		"only its group is raised":    {[]Case{{leak}}, [][2]string{{"leak", "merged"}}},
		"neither is raised":           {nil, [][2]string{{"leak", "leak"}, {"leak", "merged"}}},
	} {
		tracer := afterAMerge(run.High)
		identities := tracer.Identify(test.cases)
		for _, identity := range identities {
			require.Equal(t, "leak", identity.ID, name)
		}
		unraised, again := tracer.Unraised(identities, nil)
		unraised, again = tracer.StayMerged(test.cases, identities, unraised, again)
		var got [][2]string
		for _, c := range again {
			got = append(got, [2]string{c.ID, c.Members[0].ID})
		}
		require.Equal(t, test.again, got, name)
		require.Len(t, unraised, len(again), name)
	}
}

func TestAMergedFindingThatLeadsAGroupDoesNotTakeTheOthersID(t *testing.T) {
	identities := afterAMerge(run.High).Identify([]Case{{rated(traversal, "b", run.High), rated(leak, "a", run.High)}})
	require.Equal(t, "merged", identities[0].ID)
}

func TestAMergedFindingIsRememberedUnlessAnotherSaysTheSameOfItsLinesAndIsAsSevere(t *testing.T) {
	elsewhere := rated(leak, "elsewhere", run.High)
	elsewhere.Evidence = []run.Evidence{everyQuote(run.Citation{Path: "b.go", Quote: "open(path)"})}
	group := analysis.Finding{Statement: rated(leak, "group", run.Low), Status: run.Confirmed}
	for _, s := range []run.Statement{
		rated(leak, "first", run.High), rated(leak, "same", run.High), rated(leak, "worse", run.Critical), elsewhere,
	} {
		group.Members = append(group.Members, run.Member{Statement: s})
	}
	var remembered []string
	for _, e := range unheard(&record.Record{Findings: []analysis.Finding{group}}) {
		remembered = append(remembered, e.ID+" in "+e.MergedInto)
	}
	require.Equal(t, []string{"worse in group", "elsewhere in group"}, remembered)
}

func TestAMergedFindingStandsAloneOnceItsGroupsCodeHasChanged(t *testing.T) {
	tracer := afterAMerge(run.High)
	tracer.Locate = func(c run.Citation) run.Evidence { return run.Evidence{Citation: c} }
	unraised, again := tracer.Unraised(nil, nil)
	_, again = tracer.StayMerged(nil, nil, unraised, again)
	require.Len(t, again, 2)
	require.Equal(t, "merged", again[1].ID)
}

func TestAReviewWithoutAGateHandsAMergedFindingOn(t *testing.T) {
	tracer, cases := afterAMerge(""), []Case{{rated(leak, "a", run.High), rated(traversal, "b", run.High)}}
	identities := tracer.Identify(cases)
	unraised, again := tracer.Unraised(identities, nil)
	unraised, again = tracer.StayMerged(cases, identities, unraised, again)
	require.Empty(t, again)
	require.Len(t, unraised, 1)
	require.True(t, unraised[0].Open())
	require.Equal(t, "it was merged into leak", unraised[0].Reason)
}
