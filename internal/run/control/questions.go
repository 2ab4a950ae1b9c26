package control

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
)

// ask files a question, unless another seat has asked it in the same words.
func (d *Controls) ask(asked run.Question) {
	q := d.Asked(asked.Text)
	if q == nil {
		id := fmt.Sprint("q", len(d.Questions)+1)
		d.Questions = append(d.Questions, run.Question{ID: id, Text: asked.Text, Options: asked.Options, Criteria: asked.Criteria})
		q = &d.Questions[len(d.Questions)-1]
	}
	if asked.Blocking && !q.Blocking {
		q.Blocking = true
		d.Revision++
	}
	for _, seat := range asked.AskedBy {
		if !slices.Contains(q.AskedBy, seat) {
			q.AskedBy = append(q.AskedBy, seat)
		}
	}
}

func (d *Controls) find(is func(run.Question) bool) *run.Question {
	if i := slices.IndexFunc(d.Questions, is); i >= 0 {
		return &d.Questions[i]
	}
	return nil
}

// Question returns the question with that id, or nil.
func (d *Controls) Question(id string) *run.Question {
	return d.find(func(q run.Question) bool { return q.ID == id })
}

// Asked returns the question with those words, or nil.
func (d *Controls) Asked(words string) *run.Question {
	return d.find(func(q run.Question) bool { return strings.EqualFold(q.Text, words) })
}

// Answers lists what the user has answered in this run.
func (d *Controls) Answers() []run.Exchange {
	var answers []run.Exchange
	for _, q := range d.Questions {
		if q.Answer != nil {
			answers = append(answers, run.Exchange{ID: q.ID, Question: q.Text, Answer: *q.Answer})
		}
	}
	return answers
}

// CheckAnswer says why an answer cannot be taken, if it cannot. The same answer twice is no fault.
func (d *Controls) CheckAnswer(a AnswerQuestion) error {
	switch q := d.Question(a.Question); {
	case q == nil:
		return fmt.Errorf("the run has no question %q", a.Question)
	case q.Answer != nil && *q.Answer != a.Text:
		return fmt.Errorf("%s has been answered already", q.ID)
	default:
		return CheckText("answer", a.Text)
	}
}

// Answer takes an answer that CheckAnswer has passed, and frees the seats that wait for it.
func (d *Controls) Answer(a AnswerQuestion) {
	if q := d.Question(a.Question); q.Answer == nil {
		q.Answer = &a.Text
		d.release(func(w Wait) bool { return w.Question == q.ID })
	}
}

// AdmitQuestions returns the questions for which the run has room. One that it has already needs none,
// and one about criteria is synod's own, without which the run could not go on.
func (d *Controls) AdmitQuestions(asked []run.Question) []run.Question {
	count, size := len(d.Questions), 0
	for _, q := range d.Questions {
		size += questionSize(q)
	}
	var admitted []run.Question
	for _, q := range asked {
		if d.Asked(q.Text) != nil || len(q.Criteria) > 0 {
			admitted = append(admitted, q)
			continue
		}
		maxCount, maxSize := run.MaxRunQuestions, run.MaxRunQuestionBytes
		if !q.Blocking {
			maxCount, maxSize = maxCount/2, maxSize/2
		}
		if count < maxCount && size+questionSize(q) <= maxSize {
			admitted = append(admitted, q)
			count, size = count+1, size+questionSize(q)
		}
	}
	return admitted
}

func questionSize(q run.Question) int { return run.Size(q.Text) + run.Size(q.Options) }
