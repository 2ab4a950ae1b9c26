package store

import (
	"fmt"
	"io/fs"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func TestANewerFormatIsRefusedEvenIfItDoesNotDecode(t *testing.T) {
	folder := newFolder(t)
	for name, c := range map[string]struct {
		key  string
		read func() error
	}{
		SpecFile:     {"format", func() error { _, err := folder.Spec(); return err }},
		ProgressFile: {"format", func() error { _, err := folder.Progress(); return err }},
		RecordFile:   {"schemaVersion", func() error { _, err := folder.Record(); return err }},
	} {
		path := folder.Path(name)
		require.ErrorIs(t, c.read(), fs.ErrNotExist, name)

		plant(t, path, fmt.Sprintf(`{%q: %d}`, c.key, run.Format))
		require.NoError(t, c.read(), name)

		plant(t, path, fmt.Sprintf(`{%q: %d`, c.key, run.Format))
		require.True(t, Damaged(c.read()), name)

		plant(t, path, fmt.Sprintf(`{"id": [], "state": [], %q: 99}`, c.key))
		err := c.read()
		require.EqualError(t, err, fmt.Sprintf("%s has format 99, and this synod reads up to %d", path, run.Format))
		require.Equal(t, "upgrade synod", fault.NextStep(err))
	}
}

func TestRecordPutsTheArchivesBackInOrder(t *testing.T) {
	folder := newFolder(t)
	startedAt := func(second int64) record.Dispatch {
		return record.Dispatch{Model: fmt.Sprint(second), StartedAt: time.Unix(second, 0)}
	}
	stored := record.Record{
		SchemaVersion: run.Format,
		Dispatches:    []record.Dispatch{startedAt(2)}, // a slow call, which ended after a later one
		Receipts:      []run.Receipt{{Command: "recent"}},
	}
	for _, archive := range []record.Archive{
		{Dispatches: []record.Dispatch{startedAt(1)}, Receipts: []run.Receipt{{Command: "oldest"}}},
		{Dispatches: []record.Dispatch{startedAt(3)}, Receipts: []run.Receipt{{Command: "older"}}},
	} {
		ref, err := PutByContent(folder, ArchivesDir, archive)
		require.NoError(t, err)
		stored.Archives = append(stored.Archives, ref)
	}
	require.NoError(t, WriteJSON(folder.Path(RecordFile), stored))

	whole, err := folder.Record()
	require.NoError(t, err)
	var models []string
	for _, dispatch := range whole.Dispatches {
		models = append(models, dispatch.Model)
	}
	require.Equal(t, []string{"1", "2", "3"}, models)
	require.Equal(t, run.List[run.Receipt]{{Command: "oldest"}, {Command: "older"}, {Command: "recent"}}, whole.Receipts)
	require.Empty(t, whole.Archives)

	plant(t, folder.Path(stored.Archives[1].Path), "{}")
	_, err = folder.Record()
	require.ErrorContains(t, err, "was changed after the run stored it")
	recent, err := folder.Recent()
	require.NoError(t, err)
	require.Equal(t, stored.Archives, recent.Archives)
	require.Len(t, recent.Dispatches, 1)
}
