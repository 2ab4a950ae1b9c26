package report

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	markdowntext "github.com/yuin/goldmark/text"
	"pgregory.net/rapid"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Seeded(m)) }

// recordSaying has foreign text wherever an agent or a repository can put it.
func recordSaying(foreign string) *run.Record {
	evidence := []run.Evidence{
		{Citation: run.Citation{Path: foreign, Line: 1, Quote: foreign}, Checked: true, Source: run.InBase, EndLine: 1},
		{Citation: run.Citation{Path: "a b/ü#.go", Line: 2, Quote: foreign}, Checked: true, Source: run.InSnapshot, EndLine: 3},
	}
	field := run.Field{Title: "Field", Text: foreign, Items: []string{foreign}}
	r := &run.Record{
		SchemaVersion: run.Format, Type: run.TypeReview, Title: "review", State: run.Done, Summary: foreign, Notes: []string{foreign},
		Seats: run.Seats{{Name: "a"}}, Questions: []run.Question{{ID: "q1", Text: foreign, Options: []string{foreign}}},
		Rules: []run.Ruling{{Rule: run.Rule{Text: foreign}, Status: run.RuleUnverified}}, Sections: []run.Section{{Field: field, Worker: "a"}},
	}
	for _, status := range run.FindingStatuses {
		r.Findings = append(r.Findings, run.Finding{
			Statement: run.Statement{ID: string(status), Title: "T " + foreign, Detail: foreign, Severity: run.High, Evidence: evidence, Repro: foreign, Fields: run.Fields{field}},
			Status:    status, Reason: foreign, Votes: []run.Vote{{Worker: "a", Verdict: run.Unsure, Reason: foreign, Evidence: evidence}},
		})
	}
	return r
}

// structure counts the nodes that foreign text must not add or take away.
func structure(t require.TestingT, r *run.Record) map[string]int {
	counts := map[string]int{}
	tree := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(markdowntext.NewReader([]byte(markdown(r))))
	require.NoError(t, ast.Walk(tree, func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		if kind := node.Kind().String(); slices.Contains(strings.Fields("Heading Link AutoLink Image RawHTML HTMLBlock"), kind) {
			counts[kind]++
		}
		return ast.WalkContinue, nil
	}))
	return counts
}

func TestForeignTextGetsNoMarkup(t *testing.T) {
	pieces := []string{
		"<img src=x>", "![a](//b)", "[a]", "(b)", "[a]: b", "`", "``", "```", "~~~", "\n", "\n\n", "    ", " ", "# ", "===", "---", "|", `\`, "> ", "- ", "1. ", "<!--", "word",
	}
	want := structure(t, recordSaying("plain"))
	rapid.Check(t, func(t *rapid.T) {
		foreign := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 10).Draw(t, "pieces"), "") + "."
		require.Equal(t, want, structure(t, recordSaying(foreign)))
	})
}

func TestSARIFFitsTheOfficialSchema(t *testing.T) {
	for _, r := range []*run.Record{{Type: run.TypeReview}, recordSaying("a: [b](c) {0}")} {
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
