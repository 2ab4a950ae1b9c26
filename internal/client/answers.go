package client

import (
	"context"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// QuestionID is an id as a person may type it, in the form that the run knows.
func QuestionID(typed string) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimSpace(typed), ":"))
}

// AnswerAll sends none of the answers if it can tell that one would be refused.
func (r *Run) AnswerAll(ctx context.Context, answers []control.AnswerQuestion) error {
	for _, answer := range answers {
		if err := control.CheckText("answer", answer.Text); err != nil {
			return r.refuse(run.SignalAnswer, err)
		}
	}
	if trial, err := r.Progress(); err == nil && len(answers) > 1 {
		for _, answer := range answers {
			if err := trial.CheckAnswer(answer); err != nil {
				return r.refuse(run.SignalAnswer, err)
			}
			trial.Answer(answer)
		}
	}
	for _, answer := range answers {
		if err := r.Answer(ctx, answer); err != nil {
			return err
		}
	}
	return nil
}
