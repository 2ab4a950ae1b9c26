package control

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
)

func awaitingRelease() *Controls {
	var controls Controls
	controls.Post(Change{Asks: []run.Question{{Text: "Is it wrong?", Releases: "tests"}}})
	controls.Post(Change{Opens: []Wait{{For: run.ForAnswer, Question: "q1"}}})
	return &controls
}

func TestOnlyAPlainAnswerReleasesTests(t *testing.T) {
	for answer, want := range map[string]bool{
		"release": true, ` "Release" `: true, "Release: it is wrong": true, "release - it is wrong": true,
		"keep": false, "do not release": false, "Release notes say so": false, "released long ago": false, "release?": false,
		"release-notes.md says so": false, "release.go says so": false,
	} {
		controls := awaitingRelease()
		controls.Answer(AnswerQuestion{Question: "q1", Text: answer})
		_, released := run.Waived(controls.Waivers, "any stage", "tests")
		require.Equal(t, want, released, answer)
		require.Empty(t, controls.Waits)
	}
}

func TestAWaiverAnswersTheQuestionAboutItsTests(t *testing.T) {
	controls := awaitingRelease()
	controls.Tell(Message{Text: "Carry on."})
	controls.Waive(Waive{Waiver: run.Waiver{ID: "other", Reason: "No matter."}})
	require.Len(t, controls.Waits, 1)

	controls.Waive(Waive{Waiver: run.Waiver{ID: "tests", Reason: "They are wrong."}})
	require.Empty(t, controls.Waits)
	require.Equal(t, "I waive tests: They are wrong.", *controls.Questions[0].Answer)
}
