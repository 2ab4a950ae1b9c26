package eval

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
)

func TestACaseIsHeldAgainstItsRepository(t *testing.T) {
	u := newUpstream(t)
	u.sh(u.dir, "git mv f g; git commit -qm move")
	for _, test := range []struct{ base, label, want string }{
		{"fix", `"path": "./g", "line": 1`, ""},
		{"fix", `"path": "g", "line": 1, "also": [{"path": "./f", "line": 1}]`, ""},
		{"fix", `"path": "h", "line": 1`, "names h, which is a file of neither"},
		{"fix", `"path": "g", "line": 1, "endLine": 2`, "line 2 of g, which has 1 line"},
		{"main", `"text": "t"`, "adds nothing to the base"},
	} {
		set := fmt.Sprintf(`{"repo": %q, "base": %q, "head": "main", "issues": [{%s}]}`, u.dir, test.base, test.label)
		cases, err := Parse("set", set)
		require.NoError(t, err)
		request, err := requestFor(t.Context(), cases[0], intake.Request{}, u.say)
		require.NoError(t, err)
		err = cases[0].checkAgainst(t.Context(), request)
		if test.want == "" {
			require.NoError(t, err)
			continue
		}
		require.ErrorContains(t, err, test.want)
		require.True(t, fault.IsUsage(err))
		require.NotContains(t, fault.NextStep(err), "--base")
	}
}
