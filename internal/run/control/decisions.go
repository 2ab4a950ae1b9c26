package control

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Decision is an approval of an option, or a rejection with its reason.
type Decision struct {
	Approved bool   `json:"approved,omitempty"`
	Option   string `json:"option,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// CheckDecision refuses an approval or a rejection that nothing waits for.
func (c *Controls) CheckDecision() error {
	for _, wait := range c.Waits {
		if wait.For == run.ForApproval {
			return nil
		}
		if wait.For == run.ForOwnRun {
			return fmt.Errorf("this run only waits for run %s; read that one's report, and give its id instead", wait.Detail)
		}
	}
	return errors.New("the run is not waiting for an approval")
}

// Decide keeps the user's decision for the planner.
func (c *Controls) Decide(decision Decision) {
	c.Decision = &decision
	c.RejectedBytes += run.Size(decision.Reason)
	c.release(func(w Wait) bool { return w.For == run.ForApproval })
}

// Waive adds a waiver, in place of an earlier one of the same thing.
func (c *Controls) Waive(w Waive) {
	c.Waivers = append(slices.DeleteFunc(c.Waivers, w.Same), w.Waiver)
	c.Revision++
	c.answerByWaivers()
}

// answerByWaivers answers each awaited question about criteria, or acceptance tests, that are all waived by now.
func (c *Controls) answerByWaivers() {
	for _, wait := range slices.Clone(c.Waits) {
		q := c.Question(wait.Question)
		if q == nil || len(q.Criteria) == 0 && q.Releases == "" {
			continue
		}
		ids := q.Criteria
		if q.Releases != "" {
			ids = []string{q.Releases}
		}
		var reasons []string
		for _, id := range ids {
			if waiver, waived := run.Waived(c.Waivers, wait.Stage, id); waived {
				reasons = append(reasons, fmt.Sprintf("I waive %s: %s", id, waiver.Reason))
			}
		}
		if len(reasons) == len(ids) {
			// The waivers have the reasons in full.
			c.Answer(AnswerQuestion{Question: q.ID, Text: text.Clip(strings.Join(reasons, "\n"), run.ShortText)})
		}
	}
}

// CheckMessage keeps the messages that wait within what a workflow can carry over.
func (c *Controls) CheckMessage(m Message) error {
	if len(strings.Join(c.Messages, "\n"))+len(m.Text) > run.MaxKeptBytes {
		return errors.New("too many messages are waiting for the next turn")
	}
	return CheckText("message", m.Text)
}

// Tell keeps a message for the next turn, or for a stage's next attempt.
func (c *Controls) Tell(m Message) {
	if m.Stage != "" {
		c.StageMessages = append(c.StageMessages, StageMessage{Stage: m.Stage, Text: m.Text})
		return
	}
	c.Messages = append(c.Messages, m.Text)
	c.release(c.awaitsVerdict)
}

// Amend keeps an amendment for the end of the current step. It ends a wait for approval, since that was
// for work under the old contract.
func (c *Controls) Amend(a Amend) {
	c.Amendments = append(c.Amendments, a)
	c.release(c.awaitsVerdict)
}

// awaitsVerdict reports whether a wait is for the user's decision on finished work.
func (c *Controls) awaitsVerdict(w Wait) bool {
	q := c.Question(w.Question)
	return w.For == run.ForApproval || q != nil && len(q.Criteria) > 0
}
