package gc

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

func TestStreamsIncludeThoseOfAReadersCommands(t *testing.T) {
	home := store.At(t.TempDir())
	folder, err := home.NewRun(false)
	require.NoError(t, err)
	require.NoError(t, store.WriteJSON(folder.Path(store.RecordFile), record.Record{SchemaVersion: 1, State: run.Done}))
	call := folder.Path(filepath.Join(store.JobsDir, "call"))
	command := proc.Folder(filepath.Join(call, store.CommandsDir, "1"))
	kept := filepath.Join(call, store.PromptFile)
	for _, file := range []string{proc.Folder(call).Stdout(), command.Stdout(), kept} {
		require.NoError(t, store.Write(file, []byte("text")))
	}

	collector := Collector{Home: home}
	require.NoError(t, collector.Streams(time.Now()))
	require.Equal(t, Freed{Streams: 2, Bytes: 8}, collector.Freed)
	require.NoFileExists(t, command.Stdout())
	require.FileExists(t, kept)
}

func TestStreamsStayWhileARunIsOpenOrRecent(t *testing.T) {
	limit := time.Unix(1000, 0)
	for name, r := range map[string]record.Record{
		"open":   {SchemaVersion: 1, State: run.Running},
		"recent": {SchemaVersion: 1, State: run.Done, EndedAt: limit.Add(time.Second)},
	} {
		home := store.At(t.TempDir())
		folder, err := home.NewRun(false)
		require.NoError(t, err)
		require.NoError(t, store.WriteJSON(folder.Path(store.RecordFile), r))
		stream := proc.Folder(folder.Path(store.JobsDir, "call")).Stdout()
		require.NoError(t, store.Write(stream, []byte("text")))
		require.NoError(t, (&Collector{Home: home}).Streams(limit))
		require.FileExists(t, stream, name)
	}
}

func TestTheLongestUnusedCheckoutsGoFirst(t *testing.T) {
	home := store.At(t.TempDir())
	checkout := func(name string, used int64) string {
		dir := home.Path("repos", "repo", workspace.CheckoutDirs[0], name)
		require.NoError(t, store.Write(filepath.Join(dir, "file"), []byte("0123456789")))
		require.NoError(t, os.Chtimes(dir, time.Time{}, time.Unix(used, 0)))
		return dir
	}
	newest, oldest, middle := checkout("a", 3), checkout("b", 1), checkout("c", 2)

	dry := Collector{Home: home, DryRun: true}
	require.NoError(t, dry.Checkouts(t.Context(), 0))
	require.Equal(t, Freed{Checkouts: 3, Bytes: 30}, dry.Freed)
	require.DirExists(t, oldest)

	require.NoError(t, (&Collector{Home: home}).Checkouts(t.Context(), 20))
	require.NoDirExists(t, oldest)
	require.DirExists(t, middle)
	require.DirExists(t, newest)
}

func TestOnlyAnOldFolderOfARunThatNeverStartedIsALeftover(t *testing.T) {
	home := store.At(t.TempDir())
	folderWith := func(file string, age time.Duration) string {
		folder, err := home.NewRun(false)
		require.NoError(t, err)
		require.NoError(t, store.Write(folder.Path(file), []byte("{}")))
		require.NoError(t, os.Chtimes(folder.Dir, time.Time{}, time.Now().Add(-age)))
		return folder.Dir
	}
	const old = draftLife + time.Hour
	abandoned := folderWith("inputs/1.txt", old)
	kept := []string{folderWith("inputs/1.txt", time.Hour), folderWith(store.SpecFile, old), folderWith(store.RecordFile, old)}

	collector := Collector{Home: home}
	require.NoError(t, collector.Leftovers())
	require.Equal(t, Freed{Drafts: 1, Bytes: 2}, collector.Freed)
	require.NoDirExists(t, abandoned)
	for _, dir := range kept {
		require.DirExists(t, dir)
	}
}
