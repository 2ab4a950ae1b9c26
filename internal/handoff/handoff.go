// Package handoff has the data of a run that pushes verified work and opens a pull request.
// Its sub-packages talk to the forge, and reconcile the task's ledger with the repository.
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package handoff

import "github.com/synod/synod/internal/run"

// Repo is a repository on a forge.
type Repo struct {
	Host  string `json:"host,omitempty"`
	Owner string `json:"owner,omitempty"`
	Name  string `json:"name,omitempty"`
}

// Remote is one of the user's git remotes.
type Remote struct {
	Name string `json:"name"`
	Repo Repo   `json:"hosted,omitzero"`
}

// Pull is the pull request that a review is about.
type Pull struct {
	Repo   Repo `json:"repo"`
	Number int  `json:"number"`
}

// Route says what a handoff sends where.
type Route struct {
	Branch string `json:"branch"`
	// The branch goes to Push, and the pull request to Base on Target. In a fork the two remotes differ.
	Push       Remote `json:"push"`
	Target     Remote `json:"target"`
	Base       string `json:"base"`
	BaseCommit string `json:"baseCommit"`
	// Landed are commits that the group builds on, and whose work reached the base under other ids.
	Landed []string `json:"landed,omitempty"`
	// Verified are the commits that have passed a final verification which covers this handoff.
	Verified []string `json:"verified,omitempty"`
	// Superseded are the commits that earlier handoffs have put on Branch.
	Superseded []string `json:"superseded,omitempty"`
	Template   string   `json:"template,omitempty"`
}

// State is how far a handoff has come.
type State struct {
	// Conflicts are the files in which the commit conflicts with the base.
	Conflicts []string `json:"conflicts,omitempty"`
	Drafted   bool     `json:"drafted,omitempty"`
	Pushed    bool     `json:"pushed,omitempty"`
	URL       string   `json:"url,omitempty"`
	// Left says why no pull request was opened.
	Left string `json:"left,omitempty"`
}

// Record is a handoff as a run's record shows it.
type Record struct {
	State
	Stages run.List[string] `json:"stages"`
	Remote string           `json:"remote"`
	Branch string           `json:"branch"`
	Base   string           `json:"base"`
	// File holds the title, on its first line, and the body. The user may edit it before approving.
	File string `json:"file"`
	Text string `json:"text"`
}
