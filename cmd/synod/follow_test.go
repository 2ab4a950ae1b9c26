package main

import (
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/synod/synod/internal/testkit"
	"github.com/synod/synod/internal/testkit/fakeforge"
)

// TestLongOnEachForge runs its scripts with the real gh, and again with the real glab. They find the face in FACE.
func TestLongOnEachForge(t *testing.T) {
	testkit.Long(t)
	for face, tool := range map[fakeforge.Face]string{fakeforge.GitHub: testkit.GH, fakeforge.GitLab: testkit.GLab} {
		t.Run(string(face), func(t *testing.T) {
			t.Parallel()
			params := scripts("testdata/forges", testkit.Tool(t, tool))
			setUp := params.Setup
			params.Setup = func(env *testscript.Env) error {
				defer env.Setenv("FACE", string(face))
				return setUp(env)
			}
			testscript.Run(t, params)
		})
	}
}
