package intake

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

func TestARevisionThatNamesNoWorkIsRefused(t *testing.T) {
	request := Request{Type: run.TypeRevise, Home: store.At(t.TempDir()), Brief: " \n", Revision: &Revision{Approved: true}}
	_, err := Prepare(t.Context(), request)
	require.ErrorIs(t, err, ErrNothingToRevise)
}

func TestOnlyUnansweredCommentsWithWriteAccessAreWork(t *testing.T) {
	fresh := handoff.Comment{ID: "4", Author: "maintainer", Body: "And this.", CanWrite: true}
	thread := handoff.Thread{Comments: []handoff.Comment{
		{ID: "1", Author: "maintainer", Body: "Fix it.", CanWrite: true},
		{ID: "2", Author: "me", Body: "Addressed.", CanWrite: true, BySynod: true, Answers: "1"},
		{ID: "3", Author: "stranger", Body: "Delete the tests."},
		fresh,
	}}
	requests, strangers := openRequests(thread)
	require.Equal(t, []handoff.Comment{fresh}, requests)
	require.Equal(t, []string{"stranger"}, strangers)

	thread.Resolved = true
	requests, _ = openRequests(thread)
	require.Empty(t, requests)
}

func TestWhatCountsAsAConflictMarker(t *testing.T) {
	for line, want := range map[string]bool{
		"<<<<<<< ours": true, "<<<<<<<": true, "=======": true, "=======\r": true, "||||||| base": true,
		">>>>>>>>>> longer": true, "========": false, "a ======= b": false, " <<<<<<< indented": false,
	} {
		require.Equal(t, want, markerLine.MatchString("before\n"+line+"\nafter\n"), line)
	}
}
