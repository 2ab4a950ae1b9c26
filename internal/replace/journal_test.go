package replace

import (
	"bytes"
	"encoding/gob"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/store"
)

// These are the types that a journal on disk has. gob matches fields by name and drops the others without an error,
// so never rename a field here.
type (
	storedEntry struct {
		Step            storedStep
		After, Old, New string
	}
	storedStep struct{ Path, Before, From string }
)

func TestAStoredJournalIsRead(t *testing.T) {
	var encoded bytes.Buffer
	stored := []storedEntry{{storedStep{"a\xff", "before", "/from"}, "after", ".old", ".new"}}
	require.NoError(t, gob.NewEncoder(&encoded).Encode(stored))
	want := []entry{{Step: Step{Path: "a\xff", Before: "before", From: "/from"}, After: "after", Old: ".old", New: ".new"}}

	for extension, wantPhase := range map[string]phase{".preparing": preparing, ".renaming": renaming, ".done": done} {
		tree := Tree{Journal: filepath.Join(t.TempDir(), "journal")}
		require.NoError(t, store.Write(tree.Journal+extension, encoded.Bytes()))
		p, entries, err := tree.readJournal()
		require.NoError(t, err)
		require.Equal(t, wantPhase, p)
		require.Equal(t, want, entries)
	}
}

func TestADamagedJournalIsReportedAndKept(t *testing.T) {
	tree := Tree{Root: t.TempDir(), Journal: filepath.Join(t.TempDir(), "journal")}
	require.NoError(t, store.Write(tree.journal(renaming), nil))
	_, err := tree.Recover()
	require.EqualError(t, err, tree.journal(renaming)+" is damaged: EOF")
	require.FileExists(t, tree.journal(renaming))
}
