package cli

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/styled"
)

func TestAListForPeopleNamesOnlyTheUsersOwnTasks(t *testing.T) {
	entries := []report.Entry{
		{ID: "a", Task: "repo:review:a", Headline: "done", Label: report.Label{Title: "Add a mean", Branch: "topic"}},
		{ID: "b", Task: "repo:default:median"},
	}
	require.Equal(t, []string{"Add a mean", "topic", "–", "done"}, rowsForPeople(entries[:1])[1][3:])
	rows := rowsForPeople(entries)
	require.Equal(t, []string{"TASK", "–", "repo:default:median"}, []string{rows[0][7], rows[1][7], rows[2][7]})
}

func TestAShortCostNeverPassesForMoreThanIsKnown(t *testing.T) {
	for want, spending := range map[string]run.Spending{
		"$0.50":   {Calls: 1, CostUSD: 0.5},
		"~$0.75+": {Calls: 3, CostUSD: 0.5, EstimatedUSD: 0.25, WithoutCost: 2, Estimated: 1},
		"unknown": {Calls: 1, WithoutCost: 1},
	} {
		require.Equal(t, want, shortCost(spending))
	}
}

func TestAListFitsItsTerminal(t *testing.T) {
	entry := report.Entry{ID: "7e3lmgyc", Type: "review", Task: "a:b:7e3lmgyc", Headline: "done · 1 confirmed · gate failed"}
	entry.Title, entry.Branch = "Test and document the parser", "env-flags"
	for width, lines := range map[int]int{160: 2, 80: 3} {
		list := listForPeople([]report.Entry{entry}, styled.Terminal{Width: width})
		require.Equal(t, lines, strings.Count(list, "\n"), list)
		for _, part := range []string{entry.Title, entry.Branch, entry.Headline} {
			require.Contains(t, list, part)
		}
		for line := range strings.Lines(list) {
			require.LessOrEqual(t, utf8.RuneCountInString(line), width)
		}
	}
}
