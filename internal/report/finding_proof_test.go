package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/styled"
	"github.com/synod/synod/internal/text"
)

const (
	meanTest = `diff --git a/mean_test.go b/mean_test.go
new file mode 100644
index 0000000..1111111
--- /dev/null
+++ b/mean_test.go
@@ -0,0 +1 @@
+func TestEmpty(t *testing.T) { Mean(nil) }
`
	meanFix = `diff --git a/calc.go b/calc.go
index 2222222..3333333 100644
--- a/calc.go
+++ b/calc.go
@@ -1,5 +1,5 @@
 package calc
 
 // Mean is the average.
 func Mean(values []int) int {
-	return Sum(values) / len(values)
+	return Sum(values) / max(len(values), 1)
`
)

func provenRecord() *record.Record {
	const command = "go test -run TestEmpty"
	failed := strings.Repeat("some logging\n", 20) + "--- FAIL: TestEmpty\npanic: integer divide by zero\n" + strings.Repeat("a frame\n", 20)
	proof := &analysis.Proof{
		Status: analysis.Proven, Origin: analysis.OriginChange, Worker: "a", Summary: "It guards the divisor.",
		Command: command, Tests: []string{"mean_test.go"}, TestPatch: meanTest, FixPatch: meanFix,
		WithoutFix: &run.Receipt{Command: command, ExitCode: 1, Output: failed, Tests: &run.TestResult{Outcome: run.TestsFailed, Failed: 1}},
		WithFix:    &run.Receipt{Command: command, Output: "ok calc\n"},
		Checks:     []run.Receipt{{Command: "make lint"}},
	}
	statement := run.Statement{ID: "f1", Title: "Mean divides by zero", Severity: run.High}
	return &record.Record{
		ID: "r1", Type: run.TypeReview, Title: "review", State: run.Done,
		Findings: []analysis.Finding{{Statement: statement, Status: run.Confirmed, Proof: proof}},
	}
}

// everyPage has the text of each format that shows findings.
func everyPage(t *testing.T, r *record.Record) map[string]string {
	t.Helper()
	page, err := Render(r, HTML)
	require.NoError(t, err)
	log, err := Render(r, SARIF)
	require.NoError(t, err)
	require.NoError(t, validateSARIF(string(log)))
	return map[string]string{
		"markdown": selectAll(r).markdown(), "terminal": Screen(r, Filter{}, styled.Terminal{Width: 400}), "html": readHTML(string(page)).text,
		"posted": PullReview(r, "", PullCode{}).Body, "sarif": gjson.GetBytes(log, "runs.0.results.0.message.text").Str,
	}
}

func TestEveryFormatShowsAProof(t *testing.T) {
	pages := everyPage(t, provenRecord())
	for name, page := range pages {
		page = text.Line(page)
		for _, shown := range []string{"+ return Sum(values) / max(len(values), 1)", "make lint", "came with this change"} {
			require.Contains(t, page, shown, name)
		}
	}
	for _, name := range []string{"markdown", "html", "posted"} {
		for _, shown := range []string{"1 confirmed · 1 proven", "func TestEmpty", "divide by zero", "1 test failed", "ok calc"} {
			require.Contains(t, pages[name], shown, name)
		}
	}
	for _, name := range []string{"markdown", "html", "terminal"} {
		require.Contains(t, pages[name], "synod apply r1 --finding f1", name)
	}
	require.NotContains(t, pages["posted"], "synod apply", "its readers do not have the run")
}

func TestTheTerminalGetsTheFailingLinesAndTheFix(t *testing.T) {
	require.Contains(t, Screen(provenRecord(), Filter{}, plainTerminal), `
  The test fails (1 test failed):
  │ $ go test -run TestEmpty
  │ --- FAIL: TestEmpty
  │ panic: integer divide by zero
  It passes with this fix:
  │ calc.go
  │  // Mean is the average.
`)
}

func TestAnAttemptThatFailedDoesNotReadAsARefutation(t *testing.T) {
	for status, words := range map[analysis.ProofStatus]string{
		analysis.NotReproduced: "did not reproduce it", analysis.Inconclusive: "was inconclusive",
	} {
		r := provenRecord()
		r.Findings[0].Proof.Status, r.Findings[0].Proof.Reason = status, "The tests timed out."
		for name, page := range everyPage(t, r) {
			require.Contains(t, text.Line(page), words+", which says nothing against the finding. The tests timed out.", name)
			require.NotRegexp(t, `max\(len|synod apply|1 proven|Proven`, page, name)
		}
	}
}

func TestAnOldFaultAndAJudgedProofSaySo(t *testing.T) {
	r := provenRecord()
	r.Findings[0].Proof.Origin, r.Findings[0].Proof.JudgedBy = analysis.OriginBase, "b"
	for name, page := range everyPage(t, r) {
		require.Contains(t, text.Line(page), "older than this change", name)
		require.Contains(t, text.Line(page), "so b read them", name)
	}
	for _, origin := range analysis.Origins {
		require.NotEmpty(t, originSentences[origin])
	}
}

func TestAProofsTextsStayText(t *testing.T) {
	const foreign = "```\n<img src=x>\x1b]0;title\a\x1b[2J"
	plain, r := provenRecord(), provenRecord()
	p := r.Findings[0].Proof
	p.Summary, p.WithoutFix.Output, p.Checks[0].Command = foreign, foreign, foreign
	p.FixPatch += "+" + strings.ReplaceAll(foreign, "\n", " ") + "\n"
	for name, page := range everyPage(t, r) {
		require.NotContains(t, page, "\x1b", name)
	}
	markupOf := func(r *record.Record) map[string]int {
		page, err := Render(r, HTML)
		require.NoError(t, err)
		markup := readHTML(string(page)).markup
		delete(markup, "StartTag span") // a patch has one for each line
		delete(markup, "EndTag span")
		return markup
	}
	require.Equal(t, markupOf(plain), markupOf(r))
}

func TestAnInconclusiveReproGivesItsReason(t *testing.T) {
	r := provenRecord()
	tests := &run.TestResult{Outcome: run.TestsInconclusive, Reason: "the code did not build"}
	r.Findings[0].Proof, r.Findings[0].Receipt = nil, &run.Receipt{ExitCode: 1, Tests: tests}
	pages := everyPage(t, r)
	for _, name := range []string{"markdown", "html", "terminal"} {
		require.Contains(t, pages[name], "Inconclusive, because the code did not build", name)
	}
}

func TestAShortPatchKeepsWhatItsLinesDoNotShow(t *testing.T) {
	var context strings.Builder
	for i := range 6 {
		fmt.Fprintf(&context, " %d\n", i)
	}
	patch := "diff --git a/run b/run\nold mode 100644\nnew mode 100755\n" +
		"diff --git a/a b/a\n\\ The line ends are CRLF.\n--- a/a\n+++ b/a\n@@ -1,9 +1,9 @@\n--- a/b\n" + context.String() +
		"+++ b/b\n@@ -20 +20 @@\n+cut he…"
	require.Equal(t, "diff --git a/run b/run\nold mode 100644\nnew mode 100755\n"+
		"a\n\\ The line ends are CRLF.\n--- a/b\n 0\n 1\n ⋮\n 4\n 5\n+++ b/b\n ⋮\n+cut he…\n", shortPatchText(patch))
}
