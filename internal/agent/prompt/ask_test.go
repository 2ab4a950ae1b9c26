package prompt

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
)

func TestAQuestionComesWithWhatItsConversationLacks(t *testing.T) {
	loaded, err := Catalogue{}.Load(run.TypeReview)
	require.NoError(t, err)
	// As in a run that an earlier release has frozen.
	delete(loaded.Templates, string(run.KindAsk))
	delete(loaded.Templates, questionTemplate)
	render := func(resumed bool, reason agent.ResumeReason) string {
		data := Data{Change: &Change{NumberedDiff: "the diff"}, Resumed: resumed, Sequel: reason}
		data.Finding = &run.Item{Title: "the title"}
		data.Ask.Question = "Why?"
		rendered, err := loaded.Templates.Render(run.KindAsk, data)
		require.NoError(t, err)
		return rendered
	}
	require.Regexp(t, `(?s)the diff.*the title.*<user-\w+>\nWhy\?`, render(false, agent.AfterQuestion))
	for _, reason := range []agent.ResumeReason{agent.AfterQuestion, agent.AfterInterruption} {
		require.Regexp(t, `(?s)earlier task is over.*the title.*Why\?`, render(true, reason))
		require.NotContains(t, render(true, reason), "the diff")
	}
	require.Contains(t, render(true, agent.AfterInvalidAnswer), "could not be used")
}
