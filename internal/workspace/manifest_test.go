package workspace

import (
	"bytes"
	"encoding/gob"
	"io/fs"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/store"
)

func writeGob(t *testing.T, path string, values ...any) {
	t.Helper()
	var encoded bytes.Buffer
	encoder := gob.NewEncoder(&encoded)
	for _, value := range values {
		require.NoError(t, encoder.Encode(value))
	}
	require.NoError(t, store.Write(path, encoded.Bytes()))
}

// These are the types that the first release stored. gob matches fields by name and drops the others without an error,
// so never rename a field here.
type (
	releasedManifest struct {
		Commit    string
		Furnished string
		Extras    []string
		// The release declared Files, and always left it empty.
		Files map[string]releasedStamp
	}
	releasedFolder struct {
		Path   string
		Own    releasedStamp
		Names  []string
		Stamps []releasedStamp
	}
	releasedStamp struct {
		Mode    fs.FileMode
		Size    int64
		Inode   uint64
		Changed int64
	}
)

func TestAManifestOfTheFirstReleaseIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), manifestFile)
	writeGob(t, path,
		releasedManifest{Commit: "c0ffee", Furnished: "digest", Extras: []string{"deps/"}},
		[]releasedFolder{{
			Path:   ".",
			Own:    releasedStamp{fs.ModeDir | 0o700, 1, 2, 3},
			Names:  []string{"a\xff"},
			Stamps: []releasedStamp{{0o644, 4, 5, 6}},
		}})
	want := manifest{Commit: "c0ffee", Furnished: "digest", Extras: []string{"deps/"}}
	header, err := readManifestHeader(path)
	require.NoError(t, err)
	require.Equal(t, want, header)

	want.folders = []folder{{
		Path:   ".",
		Own:    stamp{Mode: fs.ModeDir | 0o700, Size: 1, Inode: 2, Changed: 3},
		Names:  []string{"a\xff"},
		Stamps: []stamp{{Mode: 0o644, Size: 4, Inode: 5, Changed: 6}},
	}}
	whole, err := readManifest(path)
	require.NoError(t, err)
	require.Equal(t, want, whole)
}

func TestACheckoutWhoseManifestHasNoFoldersIsFilledAgain(t *testing.T) {
	source, snapshot := snapshotOf(t, "")
	checkout := source.BuildCheckout(t.TempDir())
	contents := Contents{Commit: snapshot.Commit}
	for name, fill := range map[string]func() error{
		"reader": func() error { return checkout.PrepareFor(t.Context(), "run", snapshot.Commit, "") },
		"build": func() error {
			ready, err := checkout.Restore(t.Context(), contents)
			require.False(t, ready)
			return err
		},
	} {
		require.NoError(t, fill(), name)
		require.NoError(t, checkout.MarkClean("run"))
		stale := releasedManifest{Commit: snapshot.Commit, Furnished: "digest", Files: map[string]releasedStamp{"a": {Size: 4}}}
		writeGob(t, checkout.path(manifestFile), stale)
		sh(t, checkout.Work(), "echo edited > a; touch stray")
		require.False(t, checkout.Holds(snapshot.Commit), name)
		_, err := checkout.CheckWrites(t.Context())
		require.EqualError(t, err, "the checkout has lost its baseline: EOF", name)

		require.NoError(t, fill(), name)
		require.True(t, checkout.Holds(snapshot.Commit), name)
		require.Equal(t, "a\nd\none\n", sh(t, checkout.Work(), "ls; cat a"), name)
	}
}
