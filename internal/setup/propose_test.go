package setup

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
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
