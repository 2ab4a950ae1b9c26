package report

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

func TestAListIsLatestFirstSkipsDamageAndFollowsChanges(t *testing.T) {
	home := store.At(t.TempDir())
	publish := func(id string, created int64, reason run.WaitReason) {
		r := record.Record{SchemaVersion: 1, ID: id, State: run.Waiting, WaitingFor: reason, CreatedAt: time.Unix(created, 0)}
		require.NoError(t, store.WriteJSON(home.Run(id).Path(store.RecordFile), r))
	}
	list := func() (lines []string) {
		entries, err := List(home, "build", func(f store.Folder, _ error) { lines = append(lines, f.ID+" skipped") })
		require.NoError(t, err)
		for _, entry := range entries {
			lines = append(lines, entry.ID+" "+entry.Headline)
		}
		return lines
	}
	publish("aaaaaaaa", 1, run.ForLogin)
	publish("bbbbbbbb", 2, run.ForConflict)
	require.NoError(t, store.Write(home.Run("cccccccc").Path(store.RecordFile), []byte("{")))
	want := []string{"cccccccc skipped", "bbbbbbbb waiting for a conflict to be resolved", "aaaaaaaa waiting for a login"}
	require.Equal(t, want, list())

	publish("aaaaaaaa", 1, run.ForApproval)
	want[2] = "aaaaaaaa waiting for approval"
	require.Equal(t, want, list())
}
