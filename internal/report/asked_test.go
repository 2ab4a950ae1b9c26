package report

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func TestEachQuestionIsInEachReportOnceAndStaysText(t *testing.T) {
	const hostile = "<script>x</script> ![i](http://example.com/i) \x1b[2J"
	r := &record.Record{ID: "r", Title: "review", State: run.Done}
	for _, id := range []string{"plain", "aside", "elsewhere"} {
		r.Asked = append(r.Asked, analysis.Asked{
			Finding: id, Worker: "a", Status: analysis.AskAnswered, Question: "Why " + id + "? " + hostile, Answer: hostile,
			Evidence: []run.Evidence{{Citation: run.Citation{Path: hostile, Quote: "```\n" + hostile}}},
		})
	}
	r.Findings = []analysis.Finding{
		{Statement: run.Statement{ID: "plain"}, Status: run.Confirmed, Asked: r.AskedAbout("plain")},
		{Statement: run.Statement{ID: "aside"}, Status: run.Refuted, Aside: run.Asides[0], Asked: r.AskedAbout("aside")},
	}
	for _, format := range []Format{Markdown, HTML} {
		page, err := Render(r, format)
		require.NoError(t, err)
		for _, asked := range r.Asked {
			require.Equal(t, 1, strings.Count(string(page), "Why "+asked.Finding+"?"), "%s in %s", asked.Finding, format)
		}
		require.NotContains(t, string(page), "\x1b")
		if format == HTML {
			require.NotRegexp(t, "<script|<img|<a href=\"http", string(page))
		}
	}
	require.NotContains(t, Reply(r.Asked[0]), "\x1b")
}

func TestAnAnswerSaysHowFarItWasChecked(t *testing.T) {
	asked := analysis.Asked{Worker: "a", Status: analysis.AskAnswered, Resumed: true, Blind: true}
	require.Equal(t, "a answered in its own conversation, which was resumed. None of its tool calls worked. "+
		"It quotes nothing, so synod has checked none of it.", ReplyFacts(asked))
}
