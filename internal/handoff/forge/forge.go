// Package forge talks to GitHub and GitLab through gh and glab, so that the user's own login is used.
package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/proc"
)

// Forge is one repository on a forge. Any call may fail with an *Unavailable, and can then be made again.
type Forge interface {
	// Program is the name of the CLI that makes the calls.
	Program() string

	Issue(ctx context.Context, number int) (Issue, error)
	// IssueComments is the replies to an issue as one text, the oldest first.
	IssueComments(ctx context.Context, number int) (string, error)

	Pull(ctx context.Context, number int) (handoff.PullRequest, error)
	// PullRef is the ref in the repository that follows a pull request's head.
	PullRef(number int) string
	// FindPull returns the open pull request of a branch, or else its latest. A zero head is the repository itself.
	FindPull(ctx context.Context, head handoff.Repo, branch string) (pull handoff.PullRequest, found bool, err error)
	// Propose opens a pull request, unless its branch has an open one.
	Propose(ctx context.Context, p Proposal) (handoff.PullRequest, error)
	Redescribe(ctx context.Context, number int, title, body string) error

	// Recall is what synod's review of the pull request knew, or nil if there is none.
	Recall(ctx context.Context, number int) (*analysis.Previous, error)
	// Publish posts the review or, if synod has one on the pull request, brings that and its comments up to date.
	Publish(ctx context.Context, number int, r Review) (link string, err error)

	// Checks lists the latest try of each check on a commit, by name. No two have the same name.
	Checks(ctx context.Context, commit string) ([]handoff.Check, error)
	// CheckLog is the end of a job's log as plain text, or the check's summary if there is no log.
	CheckLog(ctx context.Context, check handoff.Check) (string, error)
	// Rerun starts another try of a check. It fails with ErrNoRerun if the forge will not.
	Rerun(ctx context.Context, check handoff.Check) error

	// Threads lists what was said on a pull request, the oldest thread first. The bodies are without synod's marks.
	Threads(ctx context.Context, number int) ([]handoff.Thread, error)
	// Reply answers the comment with the id answers in its thread, unless synod has done so already.
	Reply(ctx context.Context, number int, thread handoff.Thread, answers string, body string) error
}

// ErrNoRerun means that a check belongs to an outside service, that the login may not run it, or that it runs already.
var ErrNoRerun = errors.New("the forge does not run this check again")

// Open fails if the repository is on no forge that an installed CLI knows.
func Open(ctx context.Context, repo handoff.Repo, shell proc.Environment) (Forge, error) {
	if site, found := gitLabSiteNamed(shell, repo.Host); found {
		return openGitLab(site, repo, shell)
	}
	if isOnGitHub(ctx, shell, repo) {
		return openGitHub(repo, shell)
	}
	return nil, fault.Usage("the remote is on no host that gh or glab knows").Next(
		"run `gh auth login --hostname %s` if it is a GitHub, or `glab auth login --hostname %[1]s` if it is a GitLab",
		cmp.Or(repo.Host, "HOST"))
}

// Issue is the opening post of an issue.
type Issue struct {
	Title, Body string
	// Comments counts the replies.
	Comments int
}

// Text is the title and the body.
func (i Issue) Text() string { return handoff.PullRequest{Title: i.Title, Body: i.Body}.Text() }

// Proposal is a pull request to be opened. A zero HeadRepo is the repository itself.
type Proposal struct {
	Title, Body string
	HeadRepo    handoff.Repo
	Branch      string
	Base        string
}

// Quoted is a person's comment under their name. Each line is set off, so that none can pass for another person's.
func Quoted(author, role, body string) string {
	body = strings.NewReplacer("\r\n", "\n> ", "\r", "\n> ", "\n", "\n> ").Replace(strings.TrimSpace(body))
	return fmt.Sprintf("%s (%s) wrote:\n> %s\n", author, role, body)
}

// openOrLatest chooses among the pull requests of one branch.
func openOrLatest(pulls []handoff.PullRequest) (chosen handoff.PullRequest, found bool) {
	for _, pull := range pulls {
		if pull.State == handoff.PullOpen {
			return pull, true
		}
		if pull.Number > chosen.Number {
			chosen = pull
		}
	}
	return chosen, len(pulls) > 0
}
