package client

import (
	"context"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

var answerStart = regexp.MustCompile(`(?m)^(q\d+)[ \t]*:`)

// ParseAnswers reads a file of answers: lines that start "q1:", a JSON object from ids to texts,
// or a JSON list of signal payloads. Any other text answers the only open question.
func ParseAnswers(content string, open []run.Question) ([]run.AnswerQuestion, error) {
	content = strings.TrimSpace(content)
	var answers []run.AnswerQuestion
	var byID map[string]string
	switch starts := answerStart.FindAllStringSubmatchIndex(content, -1); {
	case json.Unmarshal([]byte(content), &byID) == nil:
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			answers = append(answers, run.AnswerQuestion{Question: id, Text: byID[id]})
		}
	case json.Unmarshal([]byte(content), &answers) == nil:
	case len(starts) > 0 && starts[0][0] == 0:
		answers = nil
		for i, at := range starts {
			end := len(content)
			if i+1 < len(starts) {
				end = starts[i+1][0]
			}
			answers = append(answers, run.AnswerQuestion{Question: content[at[2]:at[3]], Text: strings.TrimSpace(content[at[1]:end])})
		}
	case len(open) == 1 && len(starts) == 0:
		answers = []run.AnswerQuestion{{Question: open[0].ID, Text: content}}
	default:
		answers = nil
	}
	if len(answers) == 0 {
		return nil, fault.Usage("cannot tell which questions the file answers").Next("start the file, and each answer, with an id such as `q1: `")
	}
	return answers, nil
}

// AnswerAll sends none of the answers if it can tell that one would be refused.
func (r *Run) AnswerAll(ctx context.Context, answers []run.AnswerQuestion) error {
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
