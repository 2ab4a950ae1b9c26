package memory

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

var repo = run.Repository{GitDir: "/repo/.git"}

func finding(id string, status run.FindingStatus) analysis.Finding {
	quote := run.Evidence{Citation: run.Citation{Path: "a.go", Quote: id}, Checked: true, Source: run.InSnapshot}
	return analysis.Finding{Statement: run.Statement{ID: id, Evidence: []run.Evidence{quote}}, Status: status}
}

// review stores the record of the repository's nth review.
func review(t testing.TB, home store.Home, n int, state run.State, findings ...analysis.Finding) store.Folder {
	t.Helper()
	spec := &frozen.Spec{Repository: repo}
	spec.Repository.Branch = fmt.Sprint("branch", n%50)
	folder := home.Run(fmt.Sprint("run", n))
	rec := record.Record{
		ID: folder.ID, Repository: spec.Repository, CreatedAt: time.Unix(int64(n), 0), State: state, Findings: findings,
	}
	require.NoError(t, store.WriteJSON(folder.Path(store.RecordFile), rec))
	require.NoError(t, lineage.BranchOf(home, spec).Add(t.Context(), folder.ID))
	return folder
}

func confirmedIn(home store.Home) (found []string) {
	findings, _ := PastFindings(home, repo)
	for _, p := range findings {
		found = append(found, p.Finding.ID+" in "+p.Run+" on "+p.Branch)
	}
	return found
}

func TestTheLatestVerdictOfAnyBranchCounts(t *testing.T) {
	home := store.At(t.TempDir())
	aside := finding("minor", run.Confirmed)
	aside.Aside = run.AsideMinor
	review(t, home, 1, run.Done, finding("twice", run.Confirmed), finding("once", run.Confirmed), finding("wrong", run.Confirmed))
	review(t, home, 2, run.Done, finding("twice", run.Confirmed), finding("wrong", run.Refuted), finding("unsure", run.Contested), aside)
	review(t, home, 3, run.Running, finding("early", run.Confirmed))
	require.Equal(t, []string{"twice in run2 on branch2", "once in run1 on branch1"}, confirmedIn(home))

	others, _ := PastFindings(home, run.Repository{GitDir: "/other/.git"})
	require.Empty(t, others)
}

func TestOnlyChangedRecordsAreReadAgain(t *testing.T) {
	home := store.At(t.TempDir())
	first := review(t, home, 1, run.Done, finding("a", run.Confirmed))
	second := review(t, home, 2, run.Done, finding("b", run.Confirmed))
	review(t, home, 3, run.Done, finding("c", run.Confirmed))
	require.Len(t, confirmedIn(home), 3)

	// This record can no longer be read, and looks unchanged.
	file := first.Path(store.RecordFile)
	info, err := os.Stat(file)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, make([]byte, info.Size()), store.FileMode))
	require.NoError(t, os.Chtimes(file, info.ModTime(), info.ModTime()))
	require.NoError(t, store.RemoveAll(second.Dir))
	review(t, home, 3, run.Done, finding("c", run.Refuted))
	require.Equal(t, []string{"a in run1 on branch1"}, confirmedIn(home))

	require.NoError(t, store.Write(home.Repository(repo, cacheFile), []byte("damaged")))
	findings, damaged := PastFindings(home, repo)
	require.Empty(t, findings)
	require.Equal(t, 1, damaged)
}

func BenchmarkPastFindingsOf5000Reviews(b *testing.B) {
	home := store.At(b.TempDir())
	for n := range 5000 {
		var findings []analysis.Finding
		for i := range 3 {
			f := finding(fmt.Sprint(n, ".", i), run.Confirmed)
			f.Detail = fmt.Sprintf("%600d", n)
			findings = append(findings, f)
		}
		review(b, home, n, run.Done, findings...)
	}
	lookUp := func() {
		findings, _ := PastFindings(home, repo)
		Choose(Known{PastFindings: findings}, inA)
	}
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			require.NoError(b, store.Remove(home.Repository(repo, cacheFile)))
			lookUp()
		}
	})
	b.Run("later", func(b *testing.B) {
		for b.Loop() {
			lookUp()
		}
	})
}
