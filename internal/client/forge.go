package client

import (
	"context"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// ForgeItems are the numbers of the pull request to review, and of the issue that is the brief. 0 means none.
type ForgeItems struct{ Pull, Issue int }

func (items ForgeItems) check(request *intake.Request) error {
	switch {
	case items.Pull < 0 || items.Issue < 0:
		return fault.Usage("a pull request or an issue has a number above zero").Next("check the number")
	case request.Post && items.Pull == 0:
		return fault.Usage("--post needs a pull request").Next("add --pr N")
	case items.Pull == 0:
		return nil
	case request.At != "" || request.Base != "":
		return fault.Usage("--pr already sets the commit to review and its base").Next("leave out --at and --base")
	case request.DryRun:
		return fault.Usage("--pr fetches into the repository, which --dry-run leaves as it is").
			Next("check the pull request out, and use --base")
	default:
		return nil
	}
}

// ConsultForge fills in what a pull request stands for, and returns the text of the issue.
func (c Client) ConsultForge(
	ctx context.Context, source workspace.Source, request *intake.Request, items ForgeItems,
) (brief string, err error) {
	if err := items.check(request); err != nil || items == (ForgeItems{}) {
		return "", err
	}
	remote, _, err := source.Remotes(ctx)
	if err != nil {
		return "", err
	}
	repo := forge.Locate(ctx, c.Shell, source.Addresses(ctx, remote)...)
	site, err := forge.Open(ctx, repo, c.Shell)
	if err != nil {
		return "", err
	}
	if items.Issue != 0 {
		brief, err = takeIssue(ctx, site, items.Issue, request)
	}
	if err != nil {
		return "", errUnreadable(site, "issue", items.Issue, err)
	}
	if items.Pull == 0 {
		return brief, nil
	}
	pull, err := site.Pull(ctx, items.Pull)
	if err == nil {
		request.Previous, err = site.Recall(ctx, items.Pull)
	}
	if err != nil {
		return "", errUnreadable(site, "pull request", items.Pull, err)
	}
	// Its author's words are evidence, not the user's brief.
	request.Inputs = append(request.Inputs, intake.Input{Name: run.PullInput, Content: text.Held(pull.Text())})
	request.Pull = &handoff.Pull{Repo: repo, Number: items.Pull}
	request.PullBranch = pull.Branch
	takeReplies(ctx, site, pull, request)
	request.At, err = source.Fetch(ctx, remote, site.PullRef(items.Pull))
	if err != nil {
		return "", err
	}
	_, request.Base, err = source.FetchBase(ctx, remote, pull.Base)
	return brief, err
}

// takeIssue returns an issue's text. Anybody can comment on it, so the comments are an input, and no part of the brief.
func takeIssue(ctx context.Context, site forge.Forge, number int, request *intake.Request) (string, error) {
	request.Issue = number
	issue, err := site.Issue(ctx, number)
	if err != nil || issue.Comments == 0 {
		return issue.Text(), err
	}
	comments, err := site.IssueComments(ctx, number)
	request.Inputs = append(request.Inputs, intake.Input{Name: run.CommentsInput, Content: text.Held(comments)})
	return issue.Text(), err
}

func errUnreadable(site forge.Forge, what string, number int, err error) error {
	return fault.Usage("cannot read %s %d: %w", what, number, err).
		Next("check its number, and `%s auth status`", site.Program())
}
