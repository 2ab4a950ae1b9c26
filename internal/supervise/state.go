package supervise

import "github.com/synod/synod/internal/run"

// State is what a supervised run keeps beside its build.State, whose Attempts are the turns.
type State struct {
	Contract run.Ref `json:"contract"`
	Journal  run.Ref `json:"journal,omitzero"`
	// Amended means that the executor has not yet heard of the contract as it is now.
	Amended bool `json:"amended,omitempty"`
	// Told are the user's messages for the turn under way, and Last is the call that ended the turn before.
	Told []string    `json:"told,omitempty"`
	Last run.CallKey `json:"last,omitzero"`
	// Claimed means that the work is put forward as done.
	Claimed bool `json:"claimed,omitempty"`
	// Tree and Open, a digest of the open findings, say where the work stands. Seen holds digests
	// of where it stood lately, and Idle counts the turns in a row that led to one of those.
	Tree string   `json:"tree,omitempty"`
	Open string   `json:"open,omitempty"`
	Seen []string `json:"seen,omitempty"`
	Idle int      `json:"idle,omitempty"`
	// Delivered counts the user's messages that turns have had, and Disputed is a digest of the disputed findings.
	Delivered int    `json:"delivered,omitempty"`
	Disputed  string `json:"disputed,omitempty"`
	// Grounds are those on which the gate has passed.
	Grounds Grounds `json:"grounds,omitempty"`

	Drift DriftState `json:"drift,omitzero"`
	// Edited are the paths that the user has changed since the executor's last turn.
	Edited []string `json:"edited,omitempty"`
	// Reopened means that the run has ended since that turn, so the next one starts a new conversation.
	Reopened bool `json:"reopened,omitempty"`
	// Handoffs counts those that the run has begun.
	Handoffs int `json:"handoffs,omitempty"`
}

// Grounds say what a supervised run's "done" rests on.
type Grounds string

// The grounds.
const (
	ByChecksAndAudit Grounds = "checks and audit"
	ByChecksOnly     Grounds = "checks only"
	ByApproval       Grounds = "the user's approval"
)

// Advice is what an opinion says after a turn.
type Advice string

// The kinds of advice.
const (
	AdviseContinue Advice = "continue"
	AdviseAudit    Advice = "done"
	AdviseAsk      Advice = "ask"
)

// Turn is an executor's turn as an opinion is told of it.
type Turn struct {
	Number  int              `json:"number"`
	Summary string           `json:"summary"`
	Changed run.List[string] `json:"changed"`
}

// Adoption is the user's own conversation, of which the executor's is a fork.
type Adoption struct {
	ID    string    `json:"id"`
	Dir   string    `json:"dir"`
	Grant run.Grant `json:"access"`
	// Total is its usage so far, which a CLI may count into the fork's.
	Total *run.Usage `json:"total,omitempty"`
}
