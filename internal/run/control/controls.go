// Package control has what passes between a run and its user: signals, questions, waits, approvals and the budget.
// Workflows replay through it, so it does no I/O, and a change of behaviour belongs behind GetVersion.
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package control

import (
	"github.com/synod/synod/internal/run"
)

// Controls is what passes between a run and its user. The root workflow owns it; a child has a copy,
// sends its changes to its parent as a Change, and gets the new state back in a Snapshot.
type Controls struct {
	Revision  int            `json:"revision"`
	Paused    bool           `json:"paused,omitempty"`
	Waits     []Wait         `json:"waits,omitempty"`
	Questions []run.Question `json:"questions,omitempty"`
	Refusals  []Refusal      `json:"refusals,omitempty"`
	// Excused are the excluded seats, which are not called again.
	Excused []string `json:"excused,omitempty"`
	// LeftOut are those of them that the user has excluded.
	LeftOut []string `json:"leftOut,omitempty"`
	// Idle has the child workflows that have nothing to do but wait.
	Idle []Idle `json:"idle,omitempty"`
	// Decision is the user's decision on a plan, until the planner has acted on it.
	Decision *Decision `json:"decision,omitempty"`
	// RejectedBytes is the size of all the reasons that the user has given for rejections.
	RejectedBytes int          `json:"rejectedBytes,omitempty"`
	Waivers       []run.Waiver `json:"waivers,omitempty"`
	// Held are the stages whose checkouts the user has asked for.
	Held   []string `json:"held,omitempty"`
	Budget Budget   `json:"budget,omitzero"`
	// StandIns are substitutes. Each replaces the roster's seat of the same name.
	StandIns run.Seats `json:"standIns,omitempty"`

	// StageMessages are all that the run has been sent. Each stage keeps track of those that its executor has got.
	StageMessages []StageMessage `json:"stageMessages,omitempty"`
	// Declined is what the user has rejected in this run.
	Declined []run.Declined `json:"declined,omitempty"`

	// Messages and Amendments wait for a supervised run to take them up. MaxTurns replaces the policy's.
	Messages   []string `json:"messages,omitempty"`
	Amendments []Amend  `json:"amendments,omitempty"`
	MaxTurns   int      `json:"maxTurns,omitempty"`
}
