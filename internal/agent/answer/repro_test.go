package answer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

func TestAReproIsAskedForOnlyWhereItIsRun(t *testing.T) {
	for _, runsRepros := range []bool{false, true} {
		spec := &frozen.Spec{Policy: run.Policy{Repro: runsRepros}}
		for _, kind := range []run.Kind{run.KindInitial, run.KindCritic, run.KindAttack, run.KindVerify} {
			form := For(spec, kind)
			for _, schema := range []string{string(form.Schema()), string(form.StrictSchema())} {
				require.Equal(t, runsRepros && kind.Analyses(), strings.Contains(schema, `"repro"`), kind)
			}
		}
	}
}

func TestAReproThatWasNotAskedForStillParses(t *testing.T) {
	for given, want := range map[string]string{`" make test "`: "make test", `null`: "", `["make"]`: ""} {
		said := `{"summary": "s", "findings": [{"title": "t", "repro": ` + given + `}]}`
		parsed, err := For(&frozen.Spec{}, run.KindInitial).Parse(said)
		require.NoError(t, err, given)
		require.Equal(t, want, parsed.Findings[0].Repro)
	}
}
