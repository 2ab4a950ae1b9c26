package consensus

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Seeded(m)) }

func claim(id, worker string, severity run.Severity, lines ...int) analysis.Claim {
	c := analysis.Claim{ID: id, Worker: worker, Severity: severity}
	for _, line := range lines {
		c.Spans = append(c.Spans, run.Span{File: "f", From: line, To: line + 1})
	}
	return c
}

func ballot(worker string, verdict run.Verdict, severity run.Severity) analysis.Ballot {
	return analysis.Ballot{Call: run.CallKey{Worker: worker}, Verdict: verdict, Severity: severity, Quoted: true}
}

func TestStatusFollowsTheTable(t *testing.T) {
	// A row for each number of supporters, a column for each number of refuters.
	table := [][]run.FindingStatus{
		{"", run.Refuted, run.Refuted, run.Refuted},
		{run.Unverified, run.Contested, run.Refuted, run.Refuted},
		{run.Confirmed, run.Contested, run.Contested, run.Contested},
		{run.Confirmed, run.Contested, run.Contested, run.Contested},
	}
	for support, row := range table {
		for refutation, want := range row {
			if want == "" {
				continue // the raiser always holds a position
			}
			c := analysis.Case{Members: []analysis.Claim{claim("c", "w0", run.Low)}}
			for i := range support + refutation {
				verdict := run.Confirm
				if i >= support {
					verdict = run.Refute
				}
				c.Ballots = append(c.Ballots, ballot(fmt.Sprint("w", i), verdict, ""))
			}
			require.Equal(t, want, Status(c), "%d for, %d against", support, refutation)
		}
	}
}

func TestOnlyAQuotedVoteMovesAPosition(t *testing.T) {
	cases := Group([]analysis.Claim{claim("c", "a", run.Low)}, nil)
	cast := func(verdict run.Verdict, quoted bool) bool {
		return Cast(cases, run.CallKey{Worker: "b"}, []string{"c"}, []analysis.Ballot{{Case: "c", Verdict: verdict, Quoted: quoted}})
	}
	require.False(t, cast(run.Confirm, false))
	require.Equal(t, run.Unverified, Status(cases[0]))
	require.True(t, cast(run.Confirm, true))
	require.False(t, cast(run.Confirm, true))
	require.False(t, cast(run.Unsure, true))
	require.False(t, cast(run.Refute, false))
	require.Equal(t, run.Confirmed, Status(cases[0]))
	require.True(t, cast(run.Refute, true))
	require.Equal(t, run.Contested, Status(cases[0]))
	require.False(t, Cast(cases, run.CallKey{Worker: "x"}, nil, []analysis.Ballot{{Case: "c", Verdict: run.Refute, Quoted: true}}), "it was not asked")
}

func TestSeverityNeedsTwoSupporters(t *testing.T) {
	for want, ballots := range map[run.Severity][]analysis.Ballot{
		run.High:     {ballot("b", run.Confirm, ""), ballot("c", run.Confirm, run.Low)},
		run.Medium:   {ballot("b", run.Confirm, run.Medium), ballot("c", run.Refute, run.Critical)},
		run.Critical: {ballot("b", run.Confirm, run.Critical), ballot("c", run.Confirm, run.Critical)},
	} {
		require.Equal(t, want, Severity(analysis.Case{Members: []analysis.Claim{claim("c", "a", run.High)}, Ballots: ballots}))
	}
}

func TestAMergedStrangerDoesNotBorrowAgreement(t *testing.T) {
	cases := Group([]analysis.Claim{claim("1", "a", run.Critical, 50), claim("2", "b", run.Low, 10), claim("3", "c", run.Low, 11)}, [][]string{{"1", "2", "3"}})
	require.Equal(t, []string{"b", "c"}, Raisers(cases[0]))
	require.Equal(t, run.Low, Severity(cases[0]))
	require.Len(t, Unseen(cases, "a"), 1)
}

var workers = []string{"a", "b", "c", "d"}

func drawClaims(t *rapid.T) (claims []analysis.Claim, groups [][]string) {
	ids := []string{"unknown"}
	for i := range rapid.IntRange(0, 10).Draw(t, "claims") {
		c := claim(fmt.Sprint(i), rapid.SampledFrom(workers).Draw(t, "author"), rapid.SampledFrom(run.Severities).Draw(t, "severity"),
			rapid.SliceOfN(rapid.IntRange(1, 15), 0, 2).Draw(t, "lines")...)
		c.Ungrounded = len(c.Spans) == 0 && rapid.Bool().Draw(t, "ungrounded")
		claims, ids = append(claims, c), append(ids, c.ID)
	}
	return claims, rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(ids), 0, 6), 0, 5).Draw(t, "groups")
}

func TestNoGroupingLosesOrConfirmsAFinding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		claims, groups := drawClaims(t)
		var kept []analysis.Claim
		for _, c := range Group(claims, groups) {
			kept = append(kept, c.Members...)
			if slices.ContainsFunc(c.Members, func(m analysis.Claim) bool { return m.Ungrounded }) {
				require.Len(t, c.Members, 1)
			}
			// Only quotes of the same lines by two authors confirm without a vote.
			agreed := slices.ContainsFunc(c.Members, func(x analysis.Claim) bool {
				return slices.ContainsFunc(c.Members, func(y analysis.Claim) bool { return x.Worker != y.Worker && Overlap(x.Spans, y.Spans) })
			})
			require.Equal(t, agreed, Status(c) == run.Confirmed)
		}
		require.ElementsMatch(t, claims, kept)
	})
}

func TestSettlementIgnoresOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		claims, groups := drawClaims(t)
		var asked []string
		votes := map[run.CallKey][]analysis.Ballot{}
		for _, c := range claims {
			asked = append(asked, c.ID)
			for round := range 2 {
				for _, worker := range workers {
					key := run.CallKey{Worker: worker, Round: round}
					votes[key] = append(votes[key], analysis.Ballot{
						Case: c.ID, Verdict: rapid.SampledFrom([]run.Verdict{run.Confirm, run.Refute, run.Unsure}).Draw(t, "verdict"),
						Severity: rapid.SampledFrom(append([]run.Severity{""}, run.Severities...)).Draw(t, "severity"), Quoted: rapid.Bool().Draw(t, "quoted"),
					})
				}
			}
		}
		settle := func() (outcomes []string) {
			shuffled := make([][]string, len(groups))
			for i, group := range groups {
				shuffled[i] = rapid.Permutation(group).Draw(t, "group")
			}
			cases := Group(rapid.Permutation(claims).Draw(t, "claims"), shuffled)
			for round := range 2 {
				for _, worker := range rapid.Permutation(workers).Draw(t, "workers") {
					key := run.CallKey{Worker: worker, Round: round}
					Cast(cases, key, asked, rapid.Permutation(votes[key]).Draw(t, "votes"))
				}
			}
			for _, c := range cases {
				outcomes = append(outcomes, fmt.Sprint(c.ID, Status(c), Severity(c), slices.Sorted(slices.Values(Raisers(c)))))
			}
			return outcomes
		}
		first, second := settle(), settle()
		require.Equal(t, first, second)
	})
}

func TestWhatWasConfirmedTakesTwoSeatsToRefuteAndKeepsItsSeverity(t *testing.T) {
	voted := func(verdicts ...run.Verdict) analysis.Case {
		c := analysis.Case{
			Identity: analysis.Identity{WasConfirmed: true, ConfirmedAs: run.Critical},
			Members:  []analysis.Claim{{Severity: run.Critical, Carried: true}},
		}
		for i, verdict := range verdicts {
			c.Ballots = append(c.Ballots, ballot(fmt.Sprint("w", i), verdict, run.Medium))
		}
		return c
	}
	require.Equal(t, run.Unverified, Status(voted(run.Refute, run.Unsure)))
	require.Equal(t, run.Contested, Status(voted(run.Refute, run.Refute, run.Confirm)))
	require.Equal(t, run.Refuted, Status(voted(run.Refute, run.Refute)))
	require.Equal(t, run.Critical, Severity(voted(run.Confirm, run.Confirm)))
}
