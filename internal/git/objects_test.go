package git

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestObjectsReadsFilesOfAnyNameAndSize(t *testing.T) {
	repo := In(t.TempDir()).Isolated().Anonymous()
	files := map[string][]byte{"two\nlines\r": []byte("text"), "large": make([]byte, 17<<20)}
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(repo.Dir, name), content, 0o600))
	}
	for _, args := range [][]string{{"init", "--quiet"}, {"add", "--all"}, {"commit", "--quiet", "--message", "Start"}} {
		require.NoError(t, repo.Run(t.Context(), args...))
	}
	objects, err := repo.Objects(t.Context())
	require.NoError(t, err)
	for name, content := range files {
		_, found := objects.Read("HEAD", name+"\nmore\n")
		require.False(t, found)
		data, found := objects.Read("HEAD", name)
		require.True(t, found)
		require.Len(t, data, len(content))
	}
	require.NoError(t, objects.Close())
}
