package handoff

import (
	"slices"
	"strings"
	"time"
)

// PullState says whether a pull request can still change.
type PullState string

// The states of a pull request.
const (
	PullOpen   PullState = "open"
	PullMerged PullState = "merged"
	PullClosed PullState = "closed"
)

// PullRequest is a pull request, or a merge request, as its forge has it now.
type PullRequest struct {
	Number int       `json:"number"`
	URL    string    `json:"url"`
	State  PullState `json:"state"`
	Title  string    `json:"title"`
	Body   string    `json:"body"`
	Author string    `json:"author"`
	// Base is the branch into which it would be merged.
	Base string `json:"base"`
	// Branch is in HeadRepo, which is a fork or the repository itself. Head is its commit.
	Branch   string `json:"branch"`
	HeadRepo Repo   `json:"headRepo"`
	Head     string `json:"head"`
}

// Text is the title and the description.
func (p PullRequest) Text() string {
	return strings.TrimSpace(p.Title + "\n\n" + strings.ReplaceAll(p.Body, "\r\n", "\n"))
}

// CheckState is how a check on the forge stands.
type CheckState string

// The states of such a check. A cancelled one says nothing about the code.
const (
	CheckPending   CheckState = "pending"
	CheckPassed    CheckState = "passed"
	CheckFailed    CheckState = "failed"
	CheckCancelled CheckState = "cancelled"
	// CheckSkipped is also the state of a job that is allowed to fail, or that waits to be started by hand.
	CheckSkipped CheckState = "skipped"
)

// Check is the latest try of a CI job or a commit status.
type Check struct {
	// ID differs for each try. Name is the same for each try, and on each commit.
	ID    string     `json:"id"`
	Name  string     `json:"name"`
	State CheckState `json:"state"`
	URL   string     `json:"url,omitempty"`
	// Summary is what the check itself says of its result.
	Summary string `json:"summary,omitempty"`
	// Job is the forge's own job behind it, which has a log and can be run again. An outside service has none.
	Job int64 `json:"job,omitempty"`
	// Project is where GitLab has run the job, which may be the fork.
	Project int64 `json:"project,omitempty"`
}

// Thread is a discussion on a pull request. A comment to which the forge allows no replies is a thread of its own.
type Thread struct {
	ID  string `json:"id"`
	URL string `json:"url,omitempty"`
	// Path and Line are set for a thread on the diff. An outdated one has no line.
	Path     string `json:"path,omitempty"`
	Line     int    `json:"line,omitempty"`
	Resolved bool   `json:"resolved,omitempty"`
	// Finding is the id of the finding with which synod's own review has opened the thread.
	Finding string `json:"finding,omitempty"`
	// Comments has the oldest first.
	Comments []Comment `json:"comments"`
}

// Comment is one post in a thread.
type Comment struct {
	ID     string    `json:"id"`
	Author string    `json:"author"`
	Body   string    `json:"body"`
	At     time.Time `json:"at"`
	// CanWrite means that the forge gives its author write access to the repository.
	CanWrite bool `json:"canWrite,omitempty"`
	// AccessUnknown means that the forge would not tell this login whether they have it.
	AccessUnknown bool `json:"accessUnknown,omitempty"`
	// Bot means that its author is a program, which never counts as having write access.
	Bot bool `json:"bot,omitempty"`
	// BySynod means that synod has posted it: it has synod's mark, and was made under synod's login.
	// What the user writes by hand under that login is not.
	BySynod bool `json:"bySynod,omitempty"`
	// Answers is the id of the comment to which synod has replied with this one.
	Answers string `json:"answers,omitempty"`
}

// Role says in a few words what rights the comment's author has.
func (c Comment) Role() string {
	switch {
	case c.Bot:
		return "bot"
	case c.CanWrite:
		return "write access"
	case c.AccessUnknown:
		return "access unknown"
	default:
		return "no write access"
	}
}

// Unanswered lists the comments of people that came after the last one to which synod has replied.
func (t Thread) Unanswered() []Comment {
	var open []Comment
	for _, comment := range t.Comments {
		if !comment.BySynod {
			open = append(open, comment)
			continue
		}
		answered := slices.IndexFunc(open, func(c Comment) bool { return c.ID == comment.Answers })
		open = open[answered+1:]
	}
	return open
}
