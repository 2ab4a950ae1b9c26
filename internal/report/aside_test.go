package report

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func withMinorFinding(title string) *record.Record {
	granted := func(worker string, basis run.Basis, reason string) analysis.Vote {
		return analysis.Vote{Worker: worker, Verdict: run.Refute, Basis: basis, Counted: true, Reason: reason}
	}
	takenBack := analysis.Vote{Worker: "c", Verdict: run.Confirm, Counted: true}
	return &record.Record{State: run.Done, Findings: []analysis.Finding{{
		Statement: run.Statement{ID: "f1", Title: title, Detail: "At length.", Severity: run.High},
		Status:    run.Contested, Aside: run.AsideMinor,
		Votes: []analysis.Vote{granted("b", run.BasisHarmless, "No caller cares."), granted("c", run.BasisIntended, "Meant."), takenBack},
	}}}
}

func TestAFindingThatIsSetAsideGetsOneLine(t *testing.T) {
	r := withMinorFinding("It leaks")
	review := PullReview(r, run.High, PullCode{})
	for _, page := range []string{selectAll(r).markdown(), review.Body} {
		require.Contains(t, page, "1 true but minor")
		require.Contains(t, page, "- `f1` **high** It leaks. b calls it harmless: No caller cares.")
		require.NotContains(t, page, "At length.")
		require.NotRegexp(t, "(?i)contested", page)
	}
	require.Len(t, review.Comments, 1)
	require.Equal(t, "**Now true but minor:** It leaks", review.Comments[0].Body)
	require.Zero(t, review.Comments[0].Line, "it only updates a comment of an earlier review")
}

func TestTheLineOfSuchAFindingStaysText(t *testing.T) {
	r := withMinorFinding("<script>x</script>")
	r.Findings[0].Votes[0].Reason = "<script>\n# heading"
	page, err := Render(r, HTML)
	require.NoError(t, err)
	require.NotContains(t, string(page), "<script>")
	require.NotContains(t, selectAll(r).markdown(), "\n# heading")
}

func TestARecordOfAnEarlierReleaseIsNotCalledUnchallenged(t *testing.T) {
	f := analysis.Finding{Statement: run.Statement{ID: "f1"}, Status: run.Confirmed}
	require.Empty(t, backing(&record.Record{}, f))
	f.Models, f.Challenged = 2, new(false)
	require.Equal(t, []string{"backed by 2 models", "not challenged"}, backing(&record.Record{}, f))
}
