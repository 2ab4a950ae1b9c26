// Package handoff has the data of a run that pushes verified work and opens a pull request.
// Its sub-packages talk to the forge, and reconcile the task's ledger with the repository.
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package handoff

import (
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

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
	// Replies are those to synod's last review there.
	Replies []ReviewReply `json:"replies,omitempty"`
	// Dismissed has every dismissal that a reply has made, also those that were taken back.
	Dismissed []analysis.ReplyDismissal `json:"dismissed,omitempty"`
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
	// Revision is set if the run adds to a branch that has been handed off, or to a person's own pull request.
	Revision *Revision `json:"revision,omitempty"`
}

// IsOntoBase reports whether the branch is the base itself. A fork's branch may well have the base's name.
func (r *Route) IsOntoBase() bool {
	sameRepo := r.Push.Name == r.Target.Name || r.Push.Repo == r.Target.Repo
	return sameRepo && r.Branch == r.Base
}

// State is how far a handoff has come.
type State struct {
	// Conflicts are the files in which the commit conflicts with the base.
	Conflicts []string `json:"conflicts,omitempty"`
	Drafted   bool     `json:"drafted,omitempty"`
	// Pushed means that the remote's branch has the commit in the record's Commit. If a run ends without it,
	// the record's Failure or else its obligations say why.
	Pushed bool   `json:"pushed,omitempty"`
	URL    string `json:"url,omitempty"`
	// Left says why no pull request was opened or, in a revision, why its description was not updated.
	Left string `json:"left,omitempty"`
	// Merge is the latest trial against the base. Held means that it has kept verified work from being pushed.
	Merge *Merge `json:"merge,omitempty"`
	Held  bool   `json:"held,omitempty"`
	// HeadMoved means that a revision was not pushed, since the pull request had changed or ended meanwhile.
	HeadMoved bool `json:"headMoved,omitempty"`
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
	// Revision is set in the record of a revision. Its File has only what it adds to an existing description.
	Revision *Revision `json:"revision,omitempty"`
	// MergeReceipts are those of the checks on the merge with the base.
	MergeReceipts []run.Receipt `json:"mergeReceipts,omitempty"`
	// Subjects are looked up only to draft the text, and are not stored.
	Subjects Subjects `json:"-"`
}

// Subjects are the first lines of the commits that a push has and the base lacks, the oldest first.
type Subjects struct {
	// Earlier are of the commits from which the work started, and Own of the work's.
	Earlier, Own []string
	// Unlisted counts the commits before those, for which there is no room.
	Unlisted int
}
