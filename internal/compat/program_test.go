package compat

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestAProgramInAnotherModuleStillCompiles only vets it, since linking the Temporal server is slow.
func TestAProgramInAnotherModuleStillCompiles(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the Go toolchain")
	}
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	goMod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	require.NoError(t, err)
	goSum, err := os.ReadFile(filepath.Join(root, "go.sum"))
	require.NoError(t, err)
	// With synod's own requirements, the module needs nothing from the network.
	synod := strings.TrimSuffix(module, "/")
	ownMod := strings.Replace(string(goMod), "module "+synod, "module example.com/program", 1) +
		fmt.Sprintf("\nrequire %[1]s v0.0.0\nreplace %[1]s => %[2]q\n", synod, root)

	forEachRelease(t, "program/main.go", func(t *testing.T, program []byte) {
		dir := t.TempDir()
		for name, content := range map[string][]byte{"go.mod": []byte(ownMod), "go.sum": goSum, "main.go": program} {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
		}
		vet := exec.CommandContext(t.Context(), "go", "vet", ".")
		vet.Dir = dir
		vet.Env = append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		out, err := vet.CombinedOutput()
		require.NoError(t, err, "%s", out)
	})
}
