package handoff

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestACommentThatCameWhileSynodAnsweredAnotherIsStillOpen(t *testing.T) {
	thread := Thread{Comments: []Comment{
		{ID: "finding", BySynod: true}, {ID: "1"}, {ID: "2"}, {ID: "3"}, {ID: "reply", BySynod: true, Answers: "2"},
	}}
	require.Equal(t, []Comment{{ID: "3"}}, thread.Unanswered())
}
