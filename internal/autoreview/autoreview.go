// Package autoreview has the data and the rules of the reviews that start by themselves after a commit.
//
// Its JSON names are stored in workflow histories and in the home: add to them, and never rename or remove one.
package autoreview

import (
	"time"

	"github.com/synod/synod/internal/run"
)

const (
	// Workflow is the registered name of the workflow that waits for a branch's commits. It is no run.
	Workflow = "auto-review"
	// SignalCommit carries a Commit.
	SignalCommit = "commit"
	// StartCommand is the hidden subcommand that starts a review, and prints a Start.
	// It takes STATE-DIR CONFIG-FILE KEY.
	StartCommand = "__auto-review"
)

// Key names a branch of a repository, in paths and in its workflow's id.
type Key string

// KeyOf is the same in all of the repository's worktrees.
func KeyOf(repo run.Repository, branch string) Key {
	return Key(repo.Key() + "-" + run.ShortDigest(branch))
}

// Input is what the workflow starts with.
type Input struct {
	Key Key `json:"key"`
	// Due is when to start a review, if commits were waiting when the workflow continued as new.
	Due time.Time `json:"due,omitzero"`
}

// Commit says that the branch has a new commit.
type Commit struct {
	// Quiet is how long the branch must go without another before it is reviewed.
	Quiet time.Duration `json:"quiet"`
}

// Start is what came of an attempt to start a review. With the zero value, nothing is left to do.
type Start struct {
	// Run is the review that is under way.
	Run string `json:"run,omitempty"`
	// Busy means that Run is an earlier review, and that the commits still wait.
	Busy bool `json:"busy,omitempty"`
	// Tomorrow is when the budget has room again, if it is spent.
	Tomorrow time.Time `json:"tomorrow,omitzero"`
}

// Review names a run that was started for a branch.
type Review struct {
	Key Key    `json:"key"`
	Run string `json:"run"`
}
