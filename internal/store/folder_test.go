package store

import (
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func TestGetRefusesAFileThatWasChanged(t *testing.T) {
	folder := newFolder(t)
	ref, err := folder.Put("inputs/task.md", []byte("abc"))
	require.NoError(t, err)
	const sha256OfABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
	require.Equal(t, run.Ref{Path: "inputs/task.md", Digest: sha256OfABC}, ref)
	data, err := folder.Get(ref)
	require.NoError(t, err)
	require.Equal(t, "abc", string(data))

	plant(t, folder.Path(ref.Path), "abd")
	data, err = folder.Get(ref)
	require.EqualError(t, err, folder.Path(ref.Path)+" was changed after the run stored it")
	require.Nil(t, data)

	require.NoError(t, Remove(folder.Path(ref.Path)))
	_, err = folder.Get(ref)
	require.ErrorIs(t, err, fs.ErrNotExist)
}

func TestPutByContentNamesAFileByItsDigest(t *testing.T) {
	folder := newFolder(t)
	for _, value := range []string{"one", "two", "one"} {
		ref, err := PutByContent(folder, PlansDir, value)
		require.NoError(t, err)
		require.Equal(t, "plans/"+ref.Digest[:16]+".json", ref.Path)
		got, err := GetJSON[string](folder, ref)
		require.NoError(t, err)
		require.Equal(t, value, got)
	}
	entries, err := os.ReadDir(folder.Path(PlansDir))
	require.NoError(t, err)
	require.Len(t, entries, 2)
}

func TestAnEmptyReferenceGivesTheZeroValue(t *testing.T) {
	value, err := GetJSON[[]string](newFolder(t), run.Ref{})
	require.NoError(t, err)
	require.Nil(t, value)
}
