package control

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// ask files a question, unless another seat has asked it in the same words.
func (c *Controls) ask(asked run.Question) {
	q := c.Asked(asked.Text)
	if q == nil {
		id := fmt.Sprint("q", len(c.Questions)+1)
		c.Questions = append(c.Questions, run.Question{
			ID: id, Text: asked.Text, Options: asked.Options, Criteria: asked.Criteria, Releases: asked.Releases,
		})
		q = &c.Questions[len(c.Questions)-1]
	}
	if asked.Blocking && !q.Blocking {
		q.Blocking = true
		c.Revision++
	}
	q.AskedBy = text.Union(q.AskedBy, asked.AskedBy)
}

func (c *Controls) find(is func(run.Question) bool) *run.Question {
	if i := slices.IndexFunc(c.Questions, is); i >= 0 {
		return &c.Questions[i]
	}
	return nil
}

// Question returns the question with that id, or nil.
func (c *Controls) Question(id string) *run.Question {
	return c.find(func(q run.Question) bool { return q.ID == id })
}

// Asked returns the question with those words, or nil.
func (c *Controls) Asked(words string) *run.Question {
	return c.find(func(q run.Question) bool { return strings.EqualFold(q.Text, words) })
}

// Answers lists what the user has answered in this run.
func (c *Controls) Answers() []run.Exchange {
	var answers []run.Exchange
	for _, q := range c.Questions {
		if q.Answer != nil {
			answers = append(answers, run.Exchange{ID: q.ID, Question: q.Text, Answer: *q.Answer})
		}
	}
	return answers
}

// CheckAnswer says why an answer cannot be taken, if it cannot. The same answer twice is no fault.
func (c *Controls) CheckAnswer(a AnswerQuestion) error {
	q := c.Question(a.Question)
	switch {
	case q == nil:
		return fmt.Errorf("the run has no question %q", a.Question)
	case q.Answer != nil && *q.Answer != a.Text:
		return fmt.Errorf("%s has been answered already", q.ID)
	default:
		return CheckText("answer", a.Text)
	}
}

// Answer takes an answer that CheckAnswer has passed, and frees the seats that wait for it.
func (c *Controls) Answer(a AnswerQuestion) {
	q := c.Question(a.Question)
	if q.Answer != nil {
		return
	}
	q.Answer = &a.Text
	c.release(func(w Wait) bool { return w.Question == q.ID })
	if q.Releases != "" && saysRelease(a.Text) {
		reason := fmt.Sprintf("The answer to %s: %s", q.ID, text.Clip(a.Text, run.ShortText))
		c.Waive(Waive{Waiver: run.Waiver{ID: q.Releases, Reason: reason}})
	}
}

// saysRelease takes the word alone, or with a reason after a punctuation mark. "Release notes say…" is no release.
func saysRelease(answer string) bool {
	rest, starts := strings.CutPrefix(strings.ToLower(strings.Trim(answer, " \t\r\n\"'`")), run.AnswerRelease)
	if !starts || rest == "" {
		return starts
	}
	separators := []string{". ", ", ", ": ", "; ", "! ", " - ", "\n"}
	return slices.ContainsFunc(separators, func(separator string) bool { return strings.HasPrefix(rest+" ", separator) })
}

// AdmitQuestions returns the questions for which the run has room. One that it has already needs none,
// and one about criteria is synod's own, without which the run could not go on.
func (c *Controls) AdmitQuestions(asked []run.Question) []run.Question {
	count := len(c.Questions)
	size := 0
	for _, q := range c.Questions {
		size += questionSize(q)
	}
	var admitted []run.Question
	for _, q := range asked {
		if c.Asked(q.Text) != nil || len(q.Criteria) > 0 {
			admitted = append(admitted, q)
			continue
		}
		maxCount, maxSize := run.MaxRunQuestions, run.MaxRunQuestionBytes
		if !q.Blocking {
			maxCount, maxSize = maxCount/2, maxSize/2
		}
		if count < maxCount && size+questionSize(q) <= maxSize {
			admitted = append(admitted, q)
			count++
			size += questionSize(q)
		}
	}
	return admitted
}

func questionSize(q run.Question) int { return run.Size(q.Text) + run.Size(q.Options) }
