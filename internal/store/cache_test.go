package store

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACacheDecodesAFileOnceAndStillNoticesWhatBefallsIt(t *testing.T) {
	var cache Cache[*string]
	folder := Folder{Dir: t.TempDir()}
	ref, err := PutJSON(folder, "answer.json", "stored")
	require.NoError(t, err)
	first, err := cache.Get(folder, ref)
	require.NoError(t, err)
	again, err := cache.Get(folder, ref)
	require.NoError(t, err)
	require.Same(t, first, again)

	other, err := PutJSON(folder, ref.Path, "edited")
	require.NoError(t, err)
	_, err = cache.Get(folder, ref)
	require.ErrorContains(t, err, "was changed after the run stored it")
	edited, err := cache.Get(folder, other)
	require.NoError(t, err)
	require.Equal(t, "edited", *edited)

	require.NoError(t, os.Remove(folder.Path(ref.Path)))
	_, err = cache.Get(folder, other)
	require.ErrorIs(t, err, os.ErrNotExist)
}
