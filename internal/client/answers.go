package client

import (
	"context"
	"errors"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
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

// Answer answers a question. On a run that has ended it is kept for the task's later runs.
func (r *Run) Answer(ctx context.Context, answer control.AnswerQuestion) error {
	if err := send(ctx, r, run.SignalAnswer, answer); !errors.Is(err, errClosed) {
		return err
	}
	return r.changeClosed(ctx, run.SignalAnswer, answer, func(progress *state.Progress) error {
		progress.Answer(answer)
		return r.republish(ctx, progress)
	})
}
