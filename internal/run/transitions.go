package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// NewProgress is the state of a run that has not begun.
func NewProgress() Progress {
	return Progress{Format: Format, Phase: PhaseIntake, Revision: 1}
}

// State derives where the run stands. It waits only once no seat has anything left to do.
func (p *Progress) State() (State, WaitReason) {
	switch {
	case p.Outcome != "":
		return p.Outcome, ""
	case p.Paused:
		return Paused, ""
	case p.Working > 0:
		return Running, ""
	}
	for _, reason := range []WaitReason{ForAnswer, ForLogin, ForLimit} {
		if slices.ContainsFunc(p.Waits, func(w Wait) bool { return w.For == reason }) {
			return Waiting, reason
		}
	}
	return Running, ""
}

// Complete reports whether every analyser and voter gave a usable answer.
func (p *Progress) Complete() bool {
	return !slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.Call.Kind.Analyses() || g.Call.Kind == KindReverify })
}

// Claims lists everything that the analysers raised.
func (p *Progress) Claims() []Claim {
	var claims []Claim
	for _, a := range p.Analyses {
		claims = append(claims, a.Claims...)
	}
	return claims
}

// Question returns the question with that id, or nil.
func (p *Progress) Question(id string) *Question {
	if i := slices.IndexFunc(p.Questions, func(q Question) bool { return q.ID == id }); i >= 0 {
		return &p.Questions[i]
	}
	return nil
}

// Answers lists what the user has answered in this run.
func (p *Progress) Answers() []Exchange {
	var answers []Exchange
	for _, q := range p.Questions {
		if q.Answer != nil {
			answers = append(answers, Exchange{ID: q.ID, Question: q.Text, Answer: *q.Answer})
		}
	}
	return answers
}

// CheckAnswer says why an answer cannot be taken, if it cannot. The same answer twice is no fault.
func (p *Progress) CheckAnswer(a AnswerQuestion) error {
	switch q := p.Question(a.Question); {
	case q == nil:
		return fmt.Errorf("the run has no question %q", a.Question)
	case strings.TrimSpace(a.Text) == "":
		return errors.New("the answer has no text")
	case len(a.Text) > MaxSignalText:
		return fmt.Errorf("the answer is longer than %d KB; give long texts to a run with --input", MaxSignalText>>10)
	case q.Answer != nil && *q.Answer != a.Text:
		return fmt.Errorf("%s has been answered already", q.ID)
	}
	return nil
}

// Answer takes an answer that CheckAnswer has passed, and frees the seats that wait for it.
func (p *Progress) Answer(a AnswerQuestion) {
	if q := p.Question(a.Question); q.Answer == nil {
		q.Answer = &a.Text
		p.Waits = slices.DeleteFunc(p.Waits, func(w Wait) bool { return w.Question == q.ID })
		p.Revision++
	}
}

// Reopen makes a settled run ready for another voting round.
func (p *Progress) Reopen(request Reverify) {
	p.Phase, p.Outcome, p.EndedAt, p.Deadline = PhaseVoting, "", time.Time{}, time.Time{}
	p.Excused, p.Converged, p.Requests = nil, true, []Reverify{request}
	p.Revision++
}

// Close ends the run. A call that is still open was cut short.
func (p *Progress) Close(outcome State, failure string, at time.Time) {
	p.Phase, p.Outcome, p.Failure, p.EndedAt = PhaseClosed, outcome, failure, at
	p.Paused, p.Working, p.Waits, p.Requests = false, 0, nil, nil
	for i := range p.Attempts {
		if attempt := &p.Attempts[i]; attempt.EndedAt.IsZero() {
			attempt.EndedAt, attempt.Code = at, CodeCancelled
		}
	}
}

// Ask files a seat's question, unless another seat has asked it in the same words, and returns it.
func (p *Progress) Ask(seat string, asked Question) Question {
	i := slices.IndexFunc(p.Questions, func(q Question) bool { return strings.EqualFold(q.Text, asked.Text) })
	if i < 0 {
		i = len(p.Questions)
		p.Questions = append(p.Questions, Question{ID: fmt.Sprint("q", i+1), Text: asked.Text, Options: asked.Options})
	}
	q := &p.Questions[i]
	if asked.Blocking && !q.Blocking {
		q.Blocking = true
		p.Revision++
	}
	if !slices.Contains(q.AskedBy, seat) {
		q.AskedBy = append(q.AskedBy, seat)
	}
	return *q
}

// OpenQuestions lists those that have no answer.
func OpenQuestions(questions []Question) []Question {
	return slices.DeleteFunc(slices.Clone(questions), func(q Question) bool { return q.Answer != nil })
}

// NextAttempt is the number of the next call of that seat, kind and round.
func (p *Progress) NextAttempt(key CallKey) int {
	next := 1
	for _, attempt := range p.Attempts {
		if key.Attempt = attempt.Key.Attempt; key == attempt.Key {
			next++
		}
	}
	return next
}

// AnswerWith is the file of the answer in which a claim was raised.
func (p *Progress) AnswerWith(claim Claim) Ref {
	for _, analysis := range p.Analyses {
		for _, attempt := range p.Attempts {
			if attempt.Key == analysis.Call && analysis.Call.Worker == claim.Worker {
				return attempt.Answer
			}
		}
	}
	return Ref{}
}

// Heal closes a voter's gaps as far as it has now been heard on the cases.
func (p *Progress) Heal(worker string, cases []string) {
	for i := range p.Gaps {
		if gap := &p.Gaps[i]; gap.Call.Worker == worker {
			gap.Missed = slices.DeleteFunc(slices.Clone(gap.Missed), func(id string) bool { return slices.Contains(cases, id) })
		}
	}
	p.Gaps = slices.DeleteFunc(p.Gaps, func(g Gap) bool { return g.Call.Kind == KindReverify && len(g.Missed) == 0 })
}

// Clone is a copy that shares nothing.
//
//workflowcheck:ignore The state holds no map, so its JSON is always the same.
func (p *Progress) Clone() *Progress {
	var clone Progress
	data, _ := json.Marshal(p) // plain data, which cannot fail either way
	_ = json.Unmarshal(data, &clone)
	return &clone
}
