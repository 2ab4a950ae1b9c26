package control

import (
	"slices"

	"github.com/synod/synod/internal/run"
)

// Controls is what passes between a run and its user. The root workflow owns it; a child has a copy,
// sends its changes to the root as a Notice, and gets the new state back in a Bulletin.
type Controls struct {
	Revision  int            `json:"revision"`
	Paused    bool           `json:"paused,omitempty"`
	Waits     []Wait         `json:"waits,omitempty"`
	Questions []run.Question `json:"questions,omitempty"`
	Refusals  []Refusal      `json:"refusals,omitempty"`
	Excused   []string       `json:"excused,omitempty"` // seats that cannot be called again
	// LeftOut are those of them that the user has excluded.
	LeftOut []string `json:"leftOut,omitempty"`
	// Idle has the child workflows that have nothing to do but wait.
	Idle []Idle `json:"idle,omitempty"`
	// Decision is the user's word on a plan, until the planner has acted on it.
	Decision *Decision `json:"decision,omitempty"`
	// RejectedBytes is the size of all the reasons that the user has given for rejections.
	RejectedBytes int          `json:"rejectedBytes,omitempty"`
	Waivers       []run.Waiver `json:"waivers,omitempty"`
	// Held are the stages whose checkouts the user has asked for.
	Held   []string `json:"held,omitempty"`
	Budget Budget   `json:"budget,omitzero"`
	// StandIns replace the roster's seats of their names.
	StandIns run.Seats `json:"standIns,omitempty"`

	// Messages and Amendments wait for a supervised run to take them up. MaxTurns replaces the policy's.
	Messages   []string `json:"messages,omitempty"`
	Amendments []Amend  `json:"amendments,omitempty"`
	MaxTurns   int      `json:"maxTurns,omitempty"`
}

// Post applies a notice.
func (d *Controls) Post(n Change) {
	for _, asked := range n.Asks {
		d.ask(asked)
	}
	if n.Charge != nil {
		d.Budget.Charge(*n.Charge)
	}
	if n.Substitute != nil {
		d.StandIns = append(slices.DeleteFunc(d.StandIns, func(s run.Seat) bool { return s.Name == n.Substitute.Name }), *n.Substitute)
	}
	d.Waits = slices.DeleteFunc(d.Waits, func(w Wait) bool { return slices.ContainsFunc(n.Closes, w.Same) })
	d.noteIdle(n.Idle)
	for _, wait := range n.Opens {
		// The user may have been quicker than the notice.
		q := d.Question(wait.Question)
		answered := wait.For == run.ForAnswer && (q == nil || q.Answer != nil)
		released := wait.For == run.ForEdits && !slices.Contains(d.Held, wait.Stage)
		affordable := wait.For == run.ForBudget && d.Budget.Obstacle() == ""
		if answered || released || affordable {
			continue
		}
		if d.Waits = append(d.Waits, wait); wait.For != run.ForAnswer && wait.For != run.ForLimit {
			d.Revision++
		}
	}
	d.answerByWaivers()
	for _, seat := range n.Excludes {
		if !slices.Contains(d.Excused, seat) {
			d.Excused = append(d.Excused, seat)
		}
	}
	d.Refusals = append(d.Refusals, n.Refusals...)
	d.Refusals = d.Refusals[max(len(d.Refusals)-run.MaxRefusals, 0):]
	if n.Decided {
		d.Decision = nil
	}
}

// Decision is an approval of an option, or a rejection with its reason.
type Decision struct {
	Approved bool   `json:"approved,omitempty"`
	Option   string `json:"option,omitempty"`
	Reason   string `json:"reason,omitempty"`
}

// Change is a change that a loop makes to the desk.
type Change struct {
	// From is a child's workflow id, and Number counts its notices.
	From   string `json:"from,omitempty"`
	Number int    `json:"number,omitempty"`
	// Joins marks the first notice of a child's history, and Leaves the child's last.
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
