package report

import (
	"os"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Seeded(m)) }

// recordSaying has foreign text wherever an agent or a repository can put it.
func recordSaying(foreign string) *record.Record {
	evidence := []run.Evidence{
		{Citation: run.Citation{Path: foreign, Line: 1, Quote: foreign}, Checked: true, Source: run.InBase, EndLine: 1},
		{Citation: run.Citation{Path: "a b/ü#.go", Line: 2, Quote: foreign}, Checked: true, Source: run.InSnapshot, EndLine: 3},
	}
	field := run.Field{Title: "Field", Text: foreign, Items: []string{foreign}}
	r := &record.Record{
		SchemaVersion: run.Format, Type: run.TypeReview, Title: "review", State: run.Done, Summary: foreign, Notes: []string{foreign},
		Seats: run.Seats{{Name: "a"}}, Questions: []run.Question{{ID: "q1", Text: foreign, Options: []string{foreign}}},
		Rules: []run.Ruling{{Rule: run.Rule{Text: foreign}, Status: run.RuleUnverified}}, Sections: []analysis.Section{{Field: field, Worker: "a"}},
	}
	for _, status := range run.FindingStatuses {
		r.Findings = append(r.Findings, analysis.Finding{
			Statement: run.Statement{ID: string(status), Title: "T " + foreign, Detail: foreign, Severity: run.High, Evidence: evidence, Repro: foreign, Fields: run.Fields{field}},
			Status:    status, Reason: foreign, Votes: []analysis.Vote{{Worker: "a", Verdict: run.Unsure, Reason: foreign, Evidence: evidence}},
		})
	}
	return r
}

func TestSARIFFitsTheOfficialSchema(t *testing.T) {
	for _, r := range []*record.Record{{Type: run.TypeReview}, recordSaying("a: [b](c) {0}")} {
		data, err := Render(r, SARIF)
		require.NoError(t, err)
		require.NoError(t, validateSARIF(string(data)))
	}
	data, err := Render(recordSaying("x"), SARIF)
	require.NoError(t, err)
	results := gjson.GetBytes(data, "runs.0.results")
	require.JSONEq(t, `["review/confirmed","review/contested","review/unverified"]`, results.Get("#.ruleId").Raw)
	require.Equal(t, "a%20b/%C3%BC%23.go", results.Get("0.locations.0.physicalLocation.artifactLocation.uri").Str)

	require.Error(t, validateSARIF(strings.Replace(string(data), `"level": "error"`, `"level": "awful"`, 1)))
}

// validateSARIF uses the copy of the OASIS schema that the library embeds.
func validateSARIF(document string) error {
	log, err := sarif.FromString(document)
	if err != nil {
		return err
	}
	return log.Validate()
}

func TestJSONIsHeldToItsSchema(t *testing.T) {
	r := recordSaying("x")
	_, err := Render(r, JSON)
	require.NoError(t, err)
	r.Findings[0].Status = "novel"
	_, err = Render(r, JSON)
	require.ErrorContains(t, err, "/findings/0/status")
}
