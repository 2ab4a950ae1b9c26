package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Module is the path of synod's Go module.
const Module = "github.com/synod/synod"

// OtherModule puts a program in a module of its own, which requires the checkout at root.
// It returns a function that runs the go command there, and gives its output.
func OtherModule(t *testing.T, root string, program []byte) func(args ...string) string {
	t.Helper()
	root, err := filepath.Abs(root)
	require.NoError(t, err)
	goMod, err := os.ReadFile(filepath.Join(root, "go.mod"))
	require.NoError(t, err)
	goSum, err := os.ReadFile(filepath.Join(root, "go.sum"))
	require.NoError(t, err)
	// With synod's own requirements, the module needs nothing from the network.
	ownMod := strings.Replace(string(goMod), "module "+Module, "module example.com/program", 1) +
		fmt.Sprintf("\nrequire %[1]s v0.0.0\nreplace %[1]s => %[2]q\n", Module, root)
	dir := t.TempDir()
	for name, content := range map[string][]byte{"go.mod": []byte(ownMod), "go.sum": goSum, "main.go": program} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	return func(args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = dir
		cmd.Env = append(os.Environ(), "GOPROXY=off", "GOWORK=off")
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
}
