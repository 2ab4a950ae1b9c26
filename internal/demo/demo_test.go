package demo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/store"
)

const probe = `package shop

import ("fmt"; "testing")

func TestProbe(*testing.T) {
	orders := make([]Order, 25)
	fmt.Println("page 2:", len(Page(orders, 2)), "page 0:", len(Page(orders, 0)))
	Average(nil)
}
`

func TestTheBugsAreRealAndTheFalseAlarmIsFalse(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles the sample")
	}
	source, err := Repository(t.Context(), t.TempDir())
	require.NoError(t, err)
	require.NoError(t, store.Write(filepath.Join(source.Root, "probe_test.go"), []byte(probe)))
	cmd := exec.CommandContext(t.Context(), "go", "test", "-vet=off")
	cmd.Dir = source.Root
	out, err := cmd.CombinedOutput()
	require.Error(t, err)
	require.Contains(t, string(out), "page 2: 0 page 0: 0")
	require.Contains(t, string(out), "integer divide by zero")
}

func TestOnlyTheInventedFindingQuotesWhatTheSampleLacks(t *testing.T) {
	source, err := Repository(t.Context(), t.TempDir())
	require.NoError(t, err)
	for _, findings := range raised {
		for _, f := range findings {
			code, err := os.ReadFile(filepath.Join(source.Root, f.Evidence[0].Path))
			require.NoError(t, err)
			require.Equal(t, f.Title != invented.Title, strings.Contains(string(code), f.Evidence[0].Quote), f.Title)
		}
	}
}
