package notify

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

func runWith(t *testing.T, setting string) store.Folder {
	t.Helper()
	folder, err := store.At(t.TempDir()).NewRun(false)
	require.NoError(t, err)
	require.NoError(t, store.WriteJSON(folder.Path(store.SpecFile), frozen.Spec{Format: run.Format, Notify: setting}))
	require.NoError(t, store.WriteJSON(folder.Env(), proc.Environment{"GREETING=hello"}))
	return folder
}

func TestTheCommandGetsTheRunAsVariablesInTheUsersShell(t *testing.T) {
	folder := runWith(t, `echo "$GREETING|$SYNOD_RUN|$SYNOD_STATE|$SYNOD_WAITING_FOR|$SYNOD_GATE|`+
		`$SYNOD_TITLE|$SYNOD_MESSAGE|$SYNOD_NEXT" > pipe`)
	require.NoError(t, syscall.Mkfifo(folder.Path("pipe"), 0o600))
	notifier := For(folder)
	require.NoError(t, store.Remove(folder.Env()), "a run forgets its environment as it ends")

	waiting := &record.Record{ID: "abc", Title: "$(ship)", State: run.Waiting, WaitingFor: run.ForApproval}
	notifier.Send(t.Context(), waiting)
	require.FileExists(t, folder.Path("notified", "0.waiting.approval")) // or reading the pipe would hang
	said, err := os.ReadFile(folder.Path("pipe"))
	require.NoError(t, err)
	require.Equal(t, "hello|abc|waiting|approval||synod: $(ship) abc|waiting for approval|synod approve abc\n",
		string(said))
}

func TestNothingIsSentIfNotificationsAreOff(t *testing.T) {
	for _, setting := range []string{"", config.Off} {
		folder := runWith(t, setting)
		For(folder).Send(t.Context(), &record.Record{State: run.Done})
		require.NoDirExists(t, folder.Path("notified"))
	}
}

func TestAnOccasionIsNotifiedOnceEvenByAnotherProcess(t *testing.T) {
	folder := runWith(t, "true")
	require.True(t, For(folder).first("1.done."))
	require.False(t, For(folder).first("1.done."))
	require.True(t, For(folder).first("2.done."))
}

func TestDesktopMeansTheSystemsOwnProgram(t *testing.T) {
	require.Equal(t, `notify-send --app-name=synod -- "$SYNOD_TITLE" "$SYNOD_MESSAGE"`, script(Desktop, "linux"))
	require.Regexp(t, `^osascript -e 'display notification \(.*\) with title \(.*\)'$`, script(Desktop, "darwin"))
	require.Equal(t, "say done", script("say done", "darwin"))
}

func TestANotificationCarriesTheRunsTitle(t *testing.T) {
	folder := runWith(t, `echo "$SYNOD_TITLE|$SYNOD_RUN_TITLE|$SYNOD_BRANCH" > pipe`)
	require.NoError(t, syscall.Mkfifo(folder.Path("pipe"), 0o600))
	For(folder).Send(t.Context(), &record.Record{
		ID: "abc", Title: "review", State: run.Done, Brief: "Is `id` safe?\nMore.", Repository: run.Repository{Branch: "topic"},
	})
	said, err := os.ReadFile(folder.Path("pipe"))
	require.NoError(t, err)
	require.Equal(t, "synod: review abc: Is `id` safe?|Is `id` safe?|topic\n", string(said))
}
