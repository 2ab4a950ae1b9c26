package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func newFolder(t *testing.T) Folder {
	t.Helper()
	return At(t.TempDir()).Run("run")
}

// plant writes a file as another program would, and is quicker than Write, which waits for the disk.
func plant(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), DirMode))
	require.NoError(t, os.WriteFile(path, []byte(content), FileMode))
}

func TestWriteJSONIsPrivateAndReadable(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(dir, "value.json")
	require.NoError(t, WriteJSON(path, []string{"a < b && c"}))

	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, []string{"[", `  "a < b && c"`, "]", ""}, strings.Split(string(data), "\n"))
	for name, want := range map[string]fs.FileMode{dir: 0o700, path: 0o600} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		require.Equal(t, want, info.Mode().Perm(), name)
	}
}

func TestOnlyAMissingFileIsOptional(t *testing.T) {
	path := filepath.Join(t.TempDir(), "value.json")
	_, err := ReadJSON[[]string](path)
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.False(t, Damaged(err))
	value, err := ReadOptional[[]string](path)
	require.NoError(t, err)
	require.Nil(t, value)

	for content, damaged := range map[string]bool{"": true, `["cut`: true, "\x00\x00": true, `{"other": "type"}`: false} {
		plant(t, path, content)
		_, err := ReadOptional[[]string](path)
		require.ErrorContains(t, err, path+" is damaged: ", content)
		require.Equal(t, damaged, Damaged(err), content)
	}
}

func TestRemoveAllOpensReadOnlyFoldersButFollowsNoLink(t *testing.T) {
	outside := t.TempDir()
	plant(t, filepath.Join(outside, "kept"), "")
	tree := filepath.Join(t.TempDir(), "tree")
	plant(t, filepath.Join(tree, "locked", "file"), "")
	require.NoError(t, os.Symlink(outside, filepath.Join(tree, "locked", "link")))
	require.NoError(t, os.Chmod(filepath.Join(tree, "locked"), 0o500))

	require.NoError(t, RemoveAll(tree))
	require.NoDirExists(t, tree)
	require.FileExists(t, filepath.Join(outside, "kept"))
}

func TestAFullDiskIsKnownByItsErrorOrByWhatGitPrinted(t *testing.T) {
	require.True(t, Full(&fs.PathError{Op: "write", Path: "f", Err: syscall.ENOSPC}))
	require.True(t, Full(fmt.Errorf("write: %w", syscall.EDQUOT)))
	require.True(t, Full(errors.New("git add: fatal: No space left on device")))
	require.False(t, Full(syscall.EACCES))
	require.False(t, Full(nil))
}

func TestAFileThatIsReplacedKeepsItsMode(t *testing.T) {
	const shared = 0o640
	path := filepath.Join(t.TempDir(), "config.toml")
	require.NoError(t, Write(path, nil))
	require.NoError(t, os.Chmod(path, shared))
	require.NoError(t, Write(path, []byte("new")))
	info, err := os.Stat(path)
	require.NoError(t, err)
	require.EqualValues(t, shared, info.Mode().Perm())
}
