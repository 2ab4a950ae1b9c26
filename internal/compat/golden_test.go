package compat

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

const currentDir = "testdata/current"

var update = flag.Bool("update", false, "write "+currentDir+" again")

// requireCurrent makes an addition show in a diff, so that the next release pins it too.
func requireCurrent(t *testing.T, name string, content []byte) {
	t.Helper()
	path := filepath.Join(currentDir, name)
	if *update {
		require.NoError(t, os.MkdirAll(currentDir, 0o750))
		require.NoError(t, os.WriteFile(path, content, 0o600))
	}
	pinned, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(pinned), string(content), "if the change only adds, run this test with -update")
}

// forEachRelease runs a test on each release's file of that name.
func forEachRelease(t *testing.T, name string, test func(t *testing.T, pinned []byte)) {
	t.Helper()
	releases, err := filepath.Glob("testdata/format-*")
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) {
			pinned, err := os.ReadFile(filepath.Join(release, name))
			require.NoError(t, err)
			test(t, pinned)
		})
	}
}
