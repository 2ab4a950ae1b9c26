package cost

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func call(seat string, kind run.Kind, usd float64) record.Dispatch {
	return record.Dispatch{CallKey: run.CallKey{Worker: seat, Kind: kind}, Usage: &run.Usage{CostUSD: &usd}}
}

func review(id string, calls ...record.Dispatch) *record.Record {
	seats := run.Seats{{Name: "a", Provider: "claude", Model: "opus", Effort: "high"}, {Name: "b", Provider: "codex"}}
	return &record.Record{ID: id, Task: "task", State: run.Done, Seats: seats, Dispatches: calls}
}

func line(name string, calls int, usd float64) Line {
	return Line{Name: name, Spending: run.Spending{Calls: calls, CostUSD: usd}}
}

func TestSpendingIsSummedInEveryGrouping(t *testing.T) {
	var ledger Ledger
	ledger.Add(review("one", call("a", run.KindInitial, 1), call("b", run.KindInitial, 2)))
	ledger.Add(review("two", call("a", run.KindReport, 4)))
	require.Equal(t, run.Spending{Calls: 3, CostUSD: 7}, ledger.Total)
	require.Equal(t, run.List[Line]{line("one", 2, 3), line("two", 1, 4)}, ledger.ByRun)
	require.Equal(t, run.List[Line]{line("task", 3, 7)}, ledger.ByTask)
	require.Equal(t, run.List[Line]{line("claude:opus@high", 2, 5), line("codex", 1, 2)}, ledger.BySeat)
	require.Equal(t, run.List[Line]{line("initial", 2, 3), line("report", 1, 4)}, ledger.ByPhase)
}

func TestASubstitutesCallIsBookedToTheSubstitute(t *testing.T) {
	own, substituted := call("a", run.KindInitial, 1), call("a", run.KindInitial, 2)
	own.Provider, own.Model = "claude", "opus"
	substituted.Provider, substituted.Model = "gemini", "pro"
	var ledger Ledger
	ledger.Add(review("one", own, substituted))
	require.Equal(t, run.List[Line]{line("claude:opus@high", 1, 1), line("gemini:pro", 1, 2)}, ledger.BySeat)
}

func TestMeritsCountFindingsAndOnlyTheCallsThatAnalyseOrVote(t *testing.T) {
	r := review("one",
		call("a", run.KindInitial, 1), call("b", run.KindCritic, 2),
		call("a", run.KindReverify, 4), call("a", run.KindReport, 8))
	r.Findings = run.List[analysis.Finding]{
		{Status: run.Confirmed, RaisedBy: []string{"a", "b"}},
		{Status: run.Confirmed, RaisedBy: []string{"a"}},
		{Status: run.Contested, RaisedBy: []string{"a"}},
		{Status: run.Refuted, RaisedBy: []string{"b"}},
		{Status: run.Ungrounded, RaisedBy: []string{"b"}},
		{Status: run.Confirmed}, // from an earlier review
	}
	var ledger Ledger
	ledger.Add(r)
	require.Equal(t, run.List[Merit]{
		{Line: line("claude:opus@high", 2, 5), Runs: 1, Raised: 3, Confirmed: 2, Unique: 1},
		{Line: line("codex", 1, 2), Runs: 1, Raised: 3, Confirmed: 1, Refuted: 1, Ungrounded: 1},
	}, ledger.Merits)
}

func TestARunThatHasNotSettledCostsButEarnsNoMerit(t *testing.T) {
	r := review("one", call("a", run.KindInitial, 1))
	r.State = run.Cancelled
	var ledger Ledger
	ledger.Add(r)
	require.Equal(t, 1, ledger.Total.Calls)
	require.Empty(t, ledger.Merits)
}
