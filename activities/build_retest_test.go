package activities

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/workspace"
)

func TestAProofRunsWithTheRunnerAsItWasAtTheStart(t *testing.T) {
	b := newBuildRun(t)
	b.edit("before", map[string]string{"pytest.ini": "start"})
	b.base = b.commit("before", nil).Commit
	dir := b.edit("fix", map[string]string{
		"a.txt": "work", "pytest.ini": "work", "conftest.py": "work", "test_p.py": "work", "test_p/__init__.py": "work",
	})
	fix := Step{Base: b.base, Commit: b.commit("fix", nil).Commit}
	test, err := b.folder.Put("test", []byte("proof"))
	require.NoError(t, err)
	source, err := workspace.Discover(t.Context(), b.repo.Dir)
	require.NoError(t, err)
	root, err := os.OpenRoot(dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, root.Close()) })

	s := &step{Step: fix, folder: b.folder, source: source}
	require.NoError(t, s.placeProof(t.Context(), root, build.Retest{Tests: []run.Document{{Name: "test_p.py", File: test}}}))

	for path, want := range map[string]string{"a.txt": "work", "pytest.ini": "start", "test_p.py": "proof"} {
		content, err := root.ReadFile(path)
		require.NoError(t, err)
		require.Equal(t, want, string(content), path)
	}
	require.NoFileExists(t, filepath.Join(dir, "conftest.py"))
	require.NoFileExists(t, filepath.Join(dir, "test_p/__init__.py"))
}
