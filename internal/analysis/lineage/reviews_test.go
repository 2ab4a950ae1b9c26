package lineage

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

// pastReview is a run on a branch. Its times are in minutes, and it has not ended if the second is 0.
type pastReview struct {
	id         string
	state      run.State
	voted      bool
	began, end int
	findings   []analysis.Finding
	cites      []analysis.EarlierProof
}

func branchWith(t *testing.T, reviews ...pastReview) Branch {
	t.Helper()
	home := store.At(t.TempDir())
	branch := Branch{home: home, path: home.Path("branches", "main.json")}
	minute := func(n int) time.Time { return time.Unix(int64(n)*60, 0) }
	for _, r := range reviews {
		rec := record.Record{SchemaVersion: run.Format, ID: r.id, State: r.state, CreatedAt: minute(r.began), Findings: r.findings}
		if r.end > 0 {
			rec.EndedAt = minute(r.end)
		}
		progress := state.New(state.StartPoint{})
		progress.Voted = r.voted
		spec := frozen.Spec{Format: run.Format, Proofs: frozen.ProofSpec{Earlier: r.cites}}
		folder := home.Run(r.id)
		require.NoError(t, store.WriteJSON(folder.Path(store.RecordFile), rec))
		require.NoError(t, store.WriteJSON(folder.Path(store.ProgressFile), progress))
		require.NoError(t, store.WriteJSON(folder.Path(store.SpecFile), spec))
		require.NoError(t, branch.Add(t.Context(), r.id))
	}
	return branch
}

func found(id string, status run.FindingStatus) []analysis.Finding {
	f := analysis.Finding{Statement: leak, Status: status}
	f.ID = id
	if status.Stands() {
		f.Trend = analysis.TrendNew
	}
	return []analysis.Finding{f}
}

func openIDs(previous *analysis.Previous) (ids []string) {
	if previous == nil {
		return nil
	}
	for _, e := range previous.Findings {
		if e.Open() {
			ids = append(ids, e.ID)
		}
	}
	return ids
}

func TestFindingsAreRememberedWhateverBecomesOfTheirRun(t *testing.T) {
	x, refutedX := found("x", run.Confirmed), found("x", run.Refuted)
	for name, test := range map[string]struct {
		reviews []pastReview
		want    []string
	}{
		"it is open after its votes": {[]pastReview{{id: "a", state: run.Running, voted: true, began: 1, findings: x}}, []string{"x"}},
		"it is still voting":         {[]pastReview{{id: "a", state: run.Running, began: 1, findings: x}}, nil},
		"it passed its deadline":     {[]pastReview{{id: "a", state: run.Failed, voted: true, began: 1, end: 2, findings: x}}, []string{"x"}},
		"it was cut off in its votes": {[]pastReview{
			{id: "a", state: run.Done, began: 1, end: 2, findings: x},
			{id: "b", state: run.Cancelled, began: 3, end: 4, findings: append(found("y", run.Unverified), refutedX...)},
		}, []string{"x", "y"}},
		"a later review has refuted it": {[]pastReview{
			{id: "a", state: run.Running, voted: true, began: 1, findings: x},
			{id: "b", state: run.Done, began: 3, end: 4, findings: refutedX},
		}, nil},
		"a later review has overtaken it": {[]pastReview{
			{id: "a", state: run.Done, began: 1, end: 4, findings: x},
			{id: "b", state: run.Done, began: 2, end: 3},
		}, []string{"x"}},
	} {
		previous, err := branchWith(t, test.reviews...).Previous(nil)
		require.NoError(t, err, name)
		require.Equal(t, test.want, openIDs(previous), name)
	}
}

func TestAPullRequestLearnsOfAReviewThatWasCancelledBeforeItPosted(t *testing.T) {
	branch := branchWith(t,
		pastReview{id: "a", state: run.Done, began: 1, end: 2, findings: found("old", run.Confirmed)},
		pastReview{id: "b", state: run.Cancelled, voted: true, began: 3, end: 4, findings: found("x", run.Confirmed)})
	previous, err := branch.WithUnposted(&analysis.Previous{Run: "elsewhere"})
	require.NoError(t, err)
	require.Equal(t, []string{"x"}, openIDs(previous))
}

func TestTheLatestProofIsFoundAndALostOneIsNamed(t *testing.T) {
	proven := found("x", run.Confirmed)
	proven[0].Proof = &analysis.Proof{Status: analysis.Proven}
	proofs, err := branchWith(t,
		pastReview{id: "a", state: run.Done, findings: proven},
		pastReview{id: "b", state: run.Done, findings: proven},
		pastReview{id: "c", state: run.Done, cites: []analysis.EarlierProof{{Finding: "x", Run: "a"}, {Finding: "y", Run: "gone"}}},
	).Proofs(nil)
	require.NoError(t, err)
	latest, _ := LatestProof(proofs, proven[0].Statement)
	require.Equal(t, "b", latest.Run)
	lost, _ := LatestProof(proofs, run.Statement{ID: "y"})
	require.Equal(t, "gone", lost.Run)
	require.Nil(t, lost.Record)

	otherFault := traversal
	otherFault.ID = "x"
	_, isFound := LatestProof(proofs, otherFault)
	require.False(t, isFound)
}

func TestAPullRequestCannotNameARunToGetItsProofs(t *testing.T) {
	proven := found("x", run.Confirmed)
	proven[0].Proof = &analysis.Proof{Status: analysis.Proven}
	other := branchWith(t, pastReview{id: "a", state: run.Done, findings: proven})
	ofAnotherRepository := Branch{home: other.home, path: other.home.Path("elsewhere", "pull.json")}
	proofs, err := ofAnotherRepository.Proofs(&analysis.Previous{Run: "a", Findings: []analysis.Earlier{asEarlier(proven[0], "a")}})
	require.NoError(t, err)
	require.Empty(t, proofs)
}
