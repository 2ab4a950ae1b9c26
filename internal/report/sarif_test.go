package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func quoteAt(source run.Source, path string, line, endLine int) run.Evidence {
	return run.Evidence{Citation: run.Citation{Path: path, Line: line}, Checked: true, Source: source, EndLine: endLine}
}

func confirmed(id string, evidence ...run.Evidence) analysis.Finding {
	statement := run.Statement{ID: id, Title: "Title", Detail: "Detail", Severity: run.Low, Evidence: evidence}
	return analysis.Finding{Statement: statement, Status: run.Confirmed}
}

func reviewWith(findings ...analysis.Finding) *record.Record {
	return &record.Record{ID: "r1", Type: run.TypeReview, Title: "review", State: run.Done, Findings: findings}
}

// uploadable renders a run, and holds it to the schema and to what GitHub's documentation calls required.
func uploadable(t *testing.T, r *record.Record) gjson.Result {
	t.Helper()
	data, err := Render(r, SARIF)
	require.NoError(t, err)
	require.NoError(t, validateSARIF(string(data)))
	submission := gjson.GetBytes(data, "runs.0")
	require.True(t, submission.Get("results").IsArray())
	for _, result := range submission.Get("results").Array() {
		require.NotEmpty(t, result.Get("partialFingerprints.primaryLocationLineHash").Str)
		require.NotEmpty(t, result.Get("locations.0.physicalLocation.artifactLocation.uri").Str)
		require.Positive(t, result.Get("locations.0.physicalLocation.region.startLine").Int())
		rule := submission.Get("tool.driver.rules." + result.Get("ruleIndex").Raw)
		require.Equal(t, result.Get("ruleId").Str, rule.Get("id").Str)
		for _, key := range []string{"shortDescription", "fullDescription", "help"} {
			require.NotEmpty(t, rule.Get(key+".text").Str, key)
		}
	}
	return submission
}

func TestEveryResultHasALocation(t *testing.T) {
	deleted := run.ChangedFile{Path: "gone.go", Deleted: 9}
	renamed := run.ChangedFile{Path: "new.go", OldPath: "old.go", Added: 1}
	both := []run.ChangedFile{deleted, renamed}
	removed, kept := quoteAt(run.InBase, "gone.go", 7, 8), quoteAt(run.InSnapshot, "a.go", 3, 5)
	for name, c := range map[string]struct {
		files      []run.ChangedFile
		evidence   []run.Evidence
		want, says string
	}{
		"a quote":             {both, []run.Evidence{kept}, "a.go:3-5", "Detail\n\nThe finding's id is f."},
		"kept before removed": {both, []run.Evidence{removed, kept}, "a.go:3-5", "Detail\n\nThe finding's id"},
		"no end":              {both, []run.Evidence{quoteAt(run.InSnapshot, "a.go", 3, 0)}, "a.go:3-3", "Detail"},
		"no line":             {both, []run.Evidence{quoteAt(run.InSnapshot, "a.go", 0, 0)}, "a.go:1-1", "Detail"},
		"a deleted file":      {both, []run.Evidence{removed}, "gone.go:1-1", "line 7 of gone.go"},
		"a renamed file":      {both, []run.Evidence{quoteAt(run.InBase, "old.go", 4, 4)}, "new.go:1-1", "4 of old.go"},
		"a dependency":        {both, []run.Evidence{quoteAt(run.InDependency, "/x.go", 4, 4)}, "new.go:1-1", "placeholder"},
		"no quote":            {both, nil, "new.go:1-1", "placeholder"},
		"only deletions":      {[]run.ChangedFile{deleted}, nil, "gone.go:1-1", "placeholder"},
		"no change":           {nil, nil, ".:1-1", "placeholder"},
	} {
		t.Run(name, func(t *testing.T) {
			r := reviewWith(confirmed("f", c.evidence...))
			if c.files != nil {
				r.Change = &run.Change{Files: c.files}
			}
			result := uploadable(t, r).Get("results.0")
			at := result.Get("locations.0.physicalLocation")
			got := fmt.Sprintf("%s:%s-%s", at.Get("artifactLocation.uri"), at.Get("region.startLine"), at.Get("region.endLine"))
			require.Equal(t, c.want, got)
			require.Contains(t, result.Get("message.text").Str, c.says)
		})
	}
}

func TestURIsLeadBackToTheirFiles(t *testing.T) {
	for _, path := range []string{"c:d/e.go", "100%.go", "a b/ü#?.go", "app/[id]/+page.ts", `back\slash`, "line\nfeed"} {
		submission := uploadable(t, reviewWith(confirmed("f", quoteAt(run.InSnapshot, path, 1, 1))))
		uri, err := url.Parse(submission.Get("results.0.locations.0.physicalLocation.artifactLocation.uri").Str)
		require.NoError(t, err)
		require.Empty(t, uri.Scheme)
		require.Equal(t, path, uri.Path)
	}
}

func TestOnlyOpenFindingsBecomeAlerts(t *testing.T) {
	r := recordSaying("x")
	r.Earlier = []analysis.Earlier{
		{Statement: run.Statement{ID: "unraised"}, Status: run.Confirmed, Trend: analysis.TrendOpen},
		{Statement: run.Statement{ID: "fixed"}, Status: run.Confirmed, Trend: analysis.TrendFixed},
		{Statement: run.Statement{ID: "dismissed since"}, Status: run.Confirmed},
	}
	ids := uploadable(t, r).Get("results.#.partialFingerprints.synodFindingId/v1")
	require.JSONEq(t, `["confirmed", "contested", "unverified", "unraised"]`, ids.Raw)
}

func TestAFingerprintFollowsTheFindingAndNotItsLine(t *testing.T) {
	const fingerprints = "results.#.partialFingerprints.primaryLocationLineHash"
	here, moved := quoteAt(run.InSnapshot, "a.go", 3, 3), quoteAt(run.InSnapshot, "a.go", 30, 30)
	before := uploadable(t, reviewWith(confirmed("f", here), confirmed("g", here))).Get(fingerprints)
	after := uploadable(t, reviewWith(confirmed("f", moved), confirmed("g", moved))).Get(fingerprints)
	require.Equal(t, before.Value(), after.Value())
	require.NotEqual(t, before.Get("0").Str, before.Get("1").Str)
}

func TestOnlyACompleteRunLooksClean(t *testing.T) {
	for _, c := range []struct {
		state    run.State
		gate     run.Gate
		complete bool
	}{
		{run.Done, "", true}, {run.Done, run.GatePassed, true}, {run.Done, run.GateFailed, true},
		{run.Done, run.GateUndecided, false}, {run.Incomplete, "", false}, {run.Incomplete, run.GateFailed, false},
		{run.Failed, "", false}, {run.Cancelled, "", false}, {run.Running, "", false},
	} {
		r := reviewWith()
		r.State, r.Gate = c.state, c.gate
		invocation := uploadable(t, r).Get("invocations.0")
		require.Equal(t, c.complete, invocation.Get("executionSuccessful").Bool(), c)
		require.Equal(t, !c.complete, invocation.Get(`toolExecutionNotifications.#(level=="error")`).Exists(), c)
	}
}

func TestAMessageHasNoLinkOrPlaceholder(t *testing.T) {
	f := confirmed("f")
	f.Title = "[a](1) {0}"
	require.Contains(t, uploadable(t, reviewWith(f)).Get("results.0.message.text").Str, `[a\](1) {{0}}`)
}

func TestOneResultStaysWithinTheLimits(t *testing.T) {
	f := confirmed("f", slices.Repeat([]run.Evidence{quoteAt(run.InSnapshot, "a.go", 1, 1)}, 1001)...)
	f.Detail = strings.Repeat("word ", 10_000)
	result := uploadable(t, reviewWith(f)).Get("results.0")
	require.Len(t, result.Get("relatedLocations").Array(), 99)
	require.Less(t, len(result.Get("message.text").Str), 4100)
}

func TestALogThatIsTooLargeKeepsTheMostSevere(t *testing.T) {
	r := reviewWith()
	for i := range 40 {
		f := confirmed(fmt.Sprint(i))
		f.Detail = run.Digest([]byte(f.ID)) // which does not compress
		r.Findings = append(r.Findings, f)
	}
	r.Findings[39].Severity = run.Critical
	whole, err := sarifWithin(selectAll(r), maxResults, maxGzipBytes)
	require.NoError(t, err)

	for _, c := range []struct{ results, gzipBytes, kept int }{{30, maxGzipBytes, 30}, {40, gzipSize(whole) - 1, 20}} {
		data, err := sarifWithin(selectAll(r), c.results, c.gzipBytes)
		require.NoError(t, err)
		require.LessOrEqual(t, gzipSize(data), c.gzipBytes)
		require.Len(t, gjson.GetBytes(data, "runs.0.results").Array(), c.kept)
		require.Equal(t, "error", gjson.GetBytes(data, "runs.0.results.0.level").Str)
		require.Contains(t, string(data), fmt.Sprintf("leave out %d findings", 40-c.kept))
	}
}
