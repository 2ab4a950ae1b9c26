package answer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

func TestWhatIsOptionalMayBeMissingOrNull(t *testing.T) {
	parsed, err := For(&frozen.Spec{}, run.KindInitial).Parse(`{"summary": "s", "questions": null, "votes": 7, "rules": "none", "findings": [
		{"title": " two\nlines ", "severity": null, "extra": 1, "evidence": [{"path": "a", "line": 3.0, "quote": "q", "checked": true}]}]}`)
	require.NoError(t, err)
	require.Equal(t, agent.Answer{Summary: "s", Findings: []run.Statement{{
		Title: "two lines", Severity: run.Medium, Evidence: []run.Evidence{{Citation: run.Citation{Path: "a", Line: 3, Quote: "q"}}},
	}}}, parsed)
}

func TestAnInvalidAnswerIsToldWhy(t *testing.T) {
	for _, test := range []struct {
		kind       run.Kind
		said, want string
	}{
		{run.KindInitial, "All is well.", "no JSON object"},
		{run.KindInitial, `{"findings": []}`, "summary"},
		{run.KindInitial, `{"summary": "", "findings": [{"title": "t", "severity": "awful"}]}`, "/findings/0/severity"},
		{run.KindInitial, `{"summary": "", "findings": [{"title": " "}]}`, "empty title"},
		{run.KindInitial, `{"summary": "", "findings": [` + strings.Repeat(`{"title": "t"},`, run.MaxFindings) + `{"title": "t"}]}`, "1001 findings"},
		{run.KindReverify, `{"votes": [{"id": "1", "verdict": "maybe"}]}`, "/votes/0/verdict"},
		{run.KindGroup, `{"groups": ["a", "b"]}`, "/groups/0"},
	} {
		_, err := For(&frozen.Spec{}, test.kind).Parse(test.said)
		require.ErrorContains(t, err, test.want)
	}
}

func TestTheStrictSchemaRequiresEveryKeyInOrder(t *testing.T) {
	form := For(&frozen.Spec{}, run.KindReverify)
	require.Contains(t, string(form.StrictSchema()), `"required":["id","reason","evidence","verdict","basis","severity"],"additionalProperties":false`)
	whole := `{"votes": [{"id": "1", "reason": "", "evidence": [], "verdict": "refute", "basis": "none", "severity": "none"}], "findings": []}`
	require.NoError(t, Validate(form.StrictSchema(), []byte(whole)))
	require.NoError(t, Validate(form.Schema(), []byte(whole)))
}
