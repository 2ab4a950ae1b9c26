package answer

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

// FuzzAnswers holds the parser to this: whatever an agent says is refused with a reason, or can be stored and passes no check for synod's.
func FuzzAnswers(f *testing.F) {
	for _, seed := range []string{
		`Here: {"summary": "s", "findings": [{"id": "x", "title": "t", "severity": "low", "evidence": [{"path": "a", "line": 1, "quote": "q", "checked": true}]}]}`,
		`{"summary": "", "options": [{"stages": [{"id": "a"}], "tradeoffs": ["x"]}], "questions": [{"text": "?"}], "ruledOut": [{"approach": "a"}]}`,
		"```json\n{\"votes\": [{\"id\": \"a\", \"verdict\": \"confirm\"}], \"groups\": [[\"a\"]], \"verdict\": \"ask\"}\n``` {",
	} {
		for kind := range run.Kinds {
			f.Add(seed, uint8(kind), kind%2 == 1)
		}
	}
	f.Fuzz(func(t *testing.T, said string, kind uint8, supervised bool) {
		spec := &frozen.Spec{}
		if supervised {
			spec.Type.Name = run.TypeSupervise
		}
		parsed, err := For(spec, run.Kinds[int(kind)%len(run.Kinds)]).Parse(said)
		if err != nil {
			require.NotEmpty(t, err.Error())
			return
		}
		for _, finding := range parsed.Findings {
			require.NotEmpty(t, finding.Title)
			require.Contains(t, run.Severities, finding.Severity)
			require.Empty(t, run.Checked(finding.Evidence))
		}
		_, err = json.Marshal(parsed)
		require.NoError(t, err)
	})
}
