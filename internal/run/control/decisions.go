package control

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// CheckDecision refuses an approval or a rejection that nothing waits for.
func (d *Controls) CheckDecision() error {
	if !slices.ContainsFunc(d.Waits, func(w Wait) bool { return w.For == run.ForApproval }) {
		return errors.New("the run is not waiting for an approval")
	}
	return nil
}

// Decide hands the user's word to the planner.
func (d *Controls) Decide(decision Decision) {
	d.Decision = &decision
	d.RejectedBytes += run.Size(decision.Reason)
	d.release(func(w Wait) bool { return w.For == run.ForApproval })
}

// Waive adds a waiver, in place of an earlier one of the same thing.
func (d *Controls) Waive(w Waive) {
	d.Waivers = append(slices.DeleteFunc(d.Waivers, w.Same), w.Waiver)
	d.Revision++
	d.answerByWaivers()
}

// answerByWaivers answers each awaited question about criteria that are all waived by now.
func (d *Controls) answerByWaivers() {
	for _, wait := range slices.Clone(d.Waits) {
		q := d.Question(wait.Question)
		if q == nil || len(q.Criteria) == 0 {
			continue
		}
		var reasons []string
		for _, id := range q.Criteria {
			if waiver, waived := run.Waived(d.Waivers, wait.Stage, id); waived {
				reasons = append(reasons, fmt.Sprintf("I waive %s: %s", id, waiver.Reason))
			}
		}
		if len(reasons) == len(q.Criteria) {
			// The waivers have the reasons in full.
			d.Answer(AnswerQuestion{Question: q.ID, Text: text.Clip(strings.Join(reasons, "\n"), run.ShortText)})
		}
	}
}

// CheckMessage keeps the messages that wait within what a workflow can carry over.
func (d *Controls) CheckMessage(m Message) error {
	if len(strings.Join(d.Messages, "\n"))+len(m.Text) > run.MaxKeptBytes {
		return errors.New("too many messages are waiting for the next turn")
	}
	return CheckText("message", m.Text)
}

// Tell keeps a message for the next turn.
func (d *Controls) Tell(m Message) {
	d.Messages = append(d.Messages, m.Text)
	d.release(d.awaitsVerdict)
}

// Amend keeps an amendment for the end of the current step. What waited for approval is no longer what is asked for.
func (d *Controls) Amend(a Amend) {
	d.Amendments = append(d.Amendments, a)
	d.release(d.awaitsVerdict)
}

// awaitsVerdict reports whether a wait is for the user's word on finished work.
func (d *Controls) awaitsVerdict(w Wait) bool {
	q := d.Question(w.Question)
	return w.For == run.ForApproval || q != nil && len(q.Criteria) > 0
}
