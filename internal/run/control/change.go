package control

import (
	"slices"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Change is a change that a workflow makes to the controls.
type Change struct {
	// From is a child's workflow id, and Number counts its changes.
	From   string `json:"from,omitempty"`
	Number int    `json:"number,omitempty"`
	// Joins asks for a whole snapshot, and Leaves says that the child is ending.
	Joins  bool `json:"joins,omitempty"`
	Leaves bool `json:"leaves,omitempty"`

	Asks     []run.Question `json:"asks,omitempty"`
	Opens    []Wait         `json:"opens,omitempty"`
	Closes   []Wait         `json:"closes,omitempty"`
	Excludes []string       `json:"excuses,omitempty"`
	Refusals []Refusal      `json:"refusals,omitempty"`
	// Decided says that the Decision has been acted on.
	Decided bool `json:"decided,omitempty"`
	// Charge is a call that counts against the budget.
	Charge     *run.Outcome `json:"charge,omitempty"`
	Substitute *run.Seat    `json:"standIn,omitempty"`
	Idle       *Idle        `json:"idle,omitempty"`
}

// Post applies a change.
func (c *Controls) Post(change Change) {
	for _, asked := range change.Asks {
		c.ask(asked)
	}
	if change.Charge != nil {
		c.Budget.Charge(*change.Charge)
	}
	if change.Substitute != nil {
		replaced := func(s run.Seat) bool { return s.Name == change.Substitute.Name }
		c.StandIns = append(slices.DeleteFunc(c.StandIns, replaced), *change.Substitute)
	}
	c.Waits = slices.DeleteFunc(c.Waits, func(w Wait) bool { return slices.ContainsFunc(change.Closes, w.Same) })
	c.noteIdle(nil)
	for _, wait := range change.Opens {
		// The user may have dealt with it while the change was on its way.
		q := c.Question(wait.Question)
		answered := wait.For == run.ForAnswer && (q == nil || q.Answer != nil)
		released := wait.For == run.ForEdits && !slices.Contains(c.Held, wait.Stage)
		affordable := wait.For == run.ForBudget && c.Budget.Obstacle() == ""
		if answered || released || affordable {
			continue
		}
		c.Waits = append(c.Waits, wait)
		if wait.For != run.ForAnswer && wait.For != run.ForLimit && wait.For != run.ForRetry {
			c.Revision++
		}
	}
	c.noteIdle(change.Idle)
	c.answerByWaivers()
	c.Excused = text.Union(c.Excused, change.Excludes)
	c.Refusals = append(c.Refusals, change.Refusals...)
	c.Refusals = c.Refusals[max(len(c.Refusals)-run.MaxRefusals, 0):]
	if change.Decided {
		c.Decision = nil
	}
}
