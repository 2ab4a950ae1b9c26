package gc

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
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
