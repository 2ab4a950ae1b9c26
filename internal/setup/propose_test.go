package setup

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/config"
)

func TestTheSetUpDownloadsDependencies(t *testing.T) {
	for file, want := range map[string]string{
		"go.mod": "go mod download", "Cargo.toml": "cargo fetch", "pom.xml": "mvn -q --fail-never dependency:go-offline",
	} {
		proposal := Propose(fstest.MapFS{file: {}})
		require.Equal(t, []string{want}, proposal.Setup)
		require.Contains(t, proposal.SetupInputs, "**/"+file)
	}
}

func TestAProposalUsesTheLockfilesToolAndKeepsCheckNamesApart(t *testing.T) {
	proposal := Propose(fstest.MapFS{
		"go.mod":           {},
		"pnpm-lock.yaml":   {},
		"package.json":     {Data: []byte(`{"scripts": {"test": "vitest", "build": "tsc"}}`)},
		"requirements.txt": {},
		"Makefile":         {Data: []byte("test:\n")},
	})
	require.Equal(t, []Check{
		{"test", "go test ./..."},
		{"vet", "go vet ./..."},
		{"node-test", "CI=true pnpm run test"},
		{"python-test", ".venv/bin/python -m pytest"},
	}, proposal.Checks)
	require.Equal(t, []string{
		"go mod download",
		"pnpm install --frozen-lockfile",
		"python3 -m venv .venv && .venv/bin/pip install -r requirements.txt pytest",
	}, proposal.Setup)

	var parsed config.Config
	require.NoError(t, config.Decode("proposal", proposal.Config([]string{"a", "b"}), &parsed))
	require.Equal(t, "CI=true pnpm run test", parsed.Checks["node-test"].Run)
	require.Equal(t, proposal.SetupInputs, parsed.Workspace.SetupInputs)
}
