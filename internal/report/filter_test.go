package report

import (
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

func TestAFilterChoosesBySeverityAndStatus(t *testing.T) {
	for _, test := range []struct {
		severity string
		statuses []string
		want     string
		hidden   int
	}{
		{"", nil, "abcde", 0},
		{"HIGH", nil, "bcd", 2},
		{"", []string{"confirmed"}, "abe", 2},
		{"", []string{"refuted", " pre-existing"}, "cd", 3},
		{"medium", []string{"open"}, "bce", 2},
		{"", []string{"proven"}, "", 5},
	} {
		filter, err := NewFilter(test.severity, test.statuses)
		require.NoError(t, err)
		r := mixedReview()
		s := filter.apply(r)
		got := ""
		for _, id := range []string{"a", "b", "c", "d", "e"} {
			if len(s.FindingsLike(id)) > 0 {
				got += id
			}
		}
		require.Equal(t, test.want, got, "%+v", test)
		require.Equal(t, test.hidden, s.filtered.Hidden, "%+v", test)
		require.Equal(t, mixedReview(), r)
	}
}

func TestAFilterAlsoHidesVerifiersFindingsAndCountsEachOnce(t *testing.T) {
	r := provenRecord()
	minor := []run.Member{{Statement: run.Statement{ID: "v1", Severity: run.Low}}}
	r.Verification, r.Stages = &build.Verification{Findings: minor}, []build.StageRecord{{Findings: minor}}
	s := Filter{Severity: run.High}.apply(r)
	require.Empty(t, s.Verification.Findings)
	require.Empty(t, s.Stages[0].Findings)
	require.Equal(t, 1, s.filtered.Hidden)
	require.Len(t, r.Verification.Findings, 1)
	require.Len(t, r.Stages[0].Findings, 1)
}

func TestEveryFormatSaysWhatAFilterHidesAndKeepsTheGate(t *testing.T) {
	r, filter := mixedReview(), Filter{Severity: run.Critical}
	pages := map[Format]string{"terminal": text.Line(Screen(r, filter, plainTerminal))}
	for _, format := range []Format{Markdown, HTML, SARIF, JSON} {
		page, err := RenderFiltered(r, format, filter)
		require.NoError(t, err)
		pages[format] = string(page)
	}
	for format, page := range pages {
		require.Contains(t, page, "Old", format)
		require.NotRegexp(t, "Long title|Left|Wrong", page, format)
		require.Contains(t, page, "The seats confirmed finding bbbbbbbb.", format)
		if format != JSON {
			require.Contains(t, page, "The filter (severity critical or above) hides 4 findings.", format)
		}
		if format != JSON && format != SARIF {
			require.Contains(t, page, "2 confirmed, 1 refuted, 1 true but pre-existing · gate failed", format)
		}
	}
	require.NoError(t, validateSARIF(pages[SARIF]))
	require.JSONEq(t, `["failed", {"severity": "critical", "hidden": 4}]`, gjson.Get(pages[JSON], "[gate,filter]").Raw)
}

func TestAnUnknownWordInAFilterIsRefusedWithTheKnownOnes(t *testing.T) {
	_, err := NewFilter("hgih", nil)
	require.True(t, fault.IsUsage(err))
	require.Contains(t, fault.NextStep(err), "high")
	_, err = NewFilter("", []string{"confirmed", "done"})
	require.ErrorContains(t, err, `no status "done"`)
	require.Contains(t, fault.NextStep(err), "contested")
}
