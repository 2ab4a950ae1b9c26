package handoff

import "github.com/synod/synod/internal/build"

// Revision says what a run adds to a pull request.
type Revision struct {
	// Pull is nil, and URL empty, if no forge has a pull request for the branch.
	Pull *Pull  `json:"pull,omitempty"`
	URL  string `json:"url,omitempty"`
	// Head is the branch's commit on the remote when the run began. It is empty if nothing had been pushed.
	Head string `json:"head,omitempty"`
	// Start is the commit on which the run builds: Head, or the work of the run that Continues names,
	// which was verified and then held back by the base.
	Start     string `json:"start"`
	Continues string `json:"continues,omitempty"`
	// Origin is the run that first handed the work off. A person's own pull request has none.
	Origin string `json:"origin,omitempty"`
	// Sync is set if the run merges the base.
	Sync *Sync `json:"sync,omitempty"`
	// Replies are due once the work is pushed.
	Replies []Reply `json:"replies,omitempty"`
	// Claims are the comments to which the run that follows the pull request replies.
	Claims []Reply `json:"claims,omitempty"`
	// Transient are the ids of the criteria that bind no later revision, since they are about a log or a merge.
	Transient []string `json:"transient,omitempty"`
}

// Sync is the merge of the base into a pull request.
type Sync struct {
	// Base is the base's commit, and Fork the latest one that the pull request had of it before.
	Base string `json:"base"`
	Fork string `json:"fork"`
	// Commit is the merge as git made it. If it has Conflicts, it is a draft that Stage's commit replaces.
	Commit    string   `json:"commit"`
	Conflicts []string `json:"conflicts,omitempty"`
	Stage     string   `json:"stage,omitempty"`
	Message   string   `json:"message"`
}

// IsDraft reports whether a commit is the merge with its conflicts unresolved. It is safe to call on nil.
func (r *Revision) IsDraft(commit string) bool {
	return r != nil && r.Sync != nil && len(r.Sync.Conflicts) > 0 && r.Sync.Commit == commit
}

// Reply names a comment that a revision has taken as work, and the criterion that was made of it.
type Reply struct {
	Thread    string `json:"thread"`
	Comment   string `json:"comment"`
	Criterion string `json:"criterion"`
}

// Merge is how a commit stands to its base, as the remote had that when synod last looked.
type Merge struct {
	// Name is the base branch, and Base its commit.
	Name string `json:"name"`
	Base string `json:"base"`
	// Commit is the merge of the two. There is none if the commit holds the base already, or conflicts with it.
	Commit    string   `json:"commit,omitempty"`
	Conflicts []string `json:"conflicts,omitempty"`
	// Checks ran on Commit. Checked means that all of them have, and Obstacle says why they could not.
	Checks   []build.CheckResult `json:"checks,omitempty"`
	Checked  bool                `json:"checked,omitempty"`
	Obstacle string              `json:"obstacle,omitempty"`
}

// Revises reports whether the run is a revision. It is safe to call on nil.
func (r *Record) Revises() bool { return r != nil && r.Revision != nil }
