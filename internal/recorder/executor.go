package recorder

import (
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// These bound what a record repeats of an executor's answers. The calls' folders have them whole.
const maxSummaries, maxSummary = 10, 4000

// executorAnswers lists the answers of a stage's executor or, with no stage, of a supervised run's.
func (t *Texts) executorAnswers(stage string) []agent.Answer {
	var answers []agent.Answer
	for _, attempt := range t.Progress.Attempts {
		if attempt.Key.Kind == run.KindExecute && attempt.Key.Stage == stage && attempt.Answer.Path != "" {
			answers = append(answers, t.answers[attempt.Key])
		}
	}
	return answers
}

// executorSummaries lists what that executor said of its latest attempts.
func (t *Texts) executorSummaries(stage string) []string {
	var summaries []string
	for _, answer := range t.executorAnswers(stage) {
		summary := text.Clip(strings.TrimSpace(answer.Summary), maxSummary)
		if summary != "" {
			summaries = text.Union(summaries, []string{summary})
		}
	}
	return summaries[max(len(summaries)-maxSummaries, 0):]
}
