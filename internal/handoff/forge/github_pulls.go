package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/synod/synod/internal/handoff"
)

type gitHubIssue struct {
	Title    string `json:"title"`
	Body     string `json:"body"`
	Comments int    `json:"comments"`
}

func (g gitHub) Issue(ctx context.Context, number int) (Issue, error) {
	issue, err := get[gitHubIssue](ctx, g.cli, g.path("issues/%d", number))
	return Issue(issue), err
}

func (g gitHub) IssueComments(ctx context.Context, number int) (string, error) {
	replies, err := list[post](ctx, g, g.path("issues/%d/comments?per_page=100", number))
	texts := make([]string, len(replies))
	for i, r := range replies {
		texts[i] = Quoted(r.User.Login, strings.ToLower(r.Association), r.Body)
	}
	return strings.Join(texts, "\n"), err
}

type gitHubPull struct {
	Number   int          `json:"number"`
	URL      string       `json:"html_url"`
	State    string       `json:"state"`
	MergedAt string       `json:"merged_at"`
	Title    string       `json:"title"`
	Body     string       `json:"body"`
	User     user         `json:"user"`
	Base     gitHubBranch `json:"base"`
	Head     gitHubBranch `json:"head"`
}

type gitHubBranch struct {
	Ref string `json:"ref"`
	SHA string `json:"sha"`
	// Repo is null for a fork that was deleted.
	Repo struct {
		FullName string `json:"full_name"`
	} `json:"repo"`
}

func (g gitHub) pullRequest(p gitHubPull) handoff.PullRequest {
	pull := handoff.PullRequest{
		Number: p.Number, URL: p.URL, State: handoff.PullOpen, Title: p.Title, Body: p.Body, Author: p.User.Login,
		Base: p.Base.Ref, Branch: p.Head.Ref, Head: p.Head.SHA, HeadRepo: repoAt(g.repo.Host, p.Head.Repo.FullName),
	}
	if p.Head.Repo.FullName == p.Base.Repo.FullName { // as the remote spells it, which may be an old name
		pull.HeadRepo = g.repo
	}
	switch {
	case p.MergedAt != "":
		pull.State = handoff.PullMerged
	case p.State == "closed":
		pull.State = handoff.PullClosed
	}
	return pull
}

func (g gitHub) Pull(ctx context.Context, number int) (handoff.PullRequest, error) {
	pull, err := get[gitHubPull](ctx, g.cli, g.path("pulls/%d", number))
	if err != nil {
		return handoff.PullRequest{}, err
	}
	return g.pullRequest(pull), nil
}

func (gitHub) PullRef(number int) string { return fmt.Sprintf("refs/pull/%d/head", number) }

func (g gitHub) label(head handoff.Repo, branch string) string {
	return cmp.Or(head.Owner, g.repo.Owner) + ":" + branch
}

func (g gitHub) FindPull(ctx context.Context, head handoff.Repo, branch string) (handoff.PullRequest, bool, error) {
	query := url.Values{"head": {g.label(head, branch)}, "state": {"all"}}
	listed, err := list[gitHubPull](ctx, g, g.path("pulls?%s", query.Encode()))
	var pulls []handoff.PullRequest
	for _, p := range listed {
		if p.Head.Ref == branch { // GitHub ignores a filter that it cannot resolve
			pulls = append(pulls, g.pullRequest(p))
		}
	}
	pull, found := openOrLatest(pulls)
	return pull, found, err
}

type gitHubDescription struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Head  string `json:"head,omitempty"`
	Base  string `json:"base,omitempty"`
}

func (g gitHub) Propose(ctx context.Context, p Proposal) (handoff.PullRequest, error) {
	existing, found, err := g.FindPull(ctx, p.HeadRepo, p.Branch)
	if err != nil || found && existing.State == handoff.PullOpen {
		return existing, err
	}
	proposal := gitHubDescription{p.Title, p.Body, g.label(p.HeadRepo, p.Branch), p.Base}
	made, err := send[gitHubPull](ctx, g.cli, http.MethodPost, g.path("pulls"), proposal)
	if err != nil {
		return handoff.PullRequest{}, err
	}
	return g.pullRequest(made), nil
}

func (g gitHub) Redescribe(ctx context.Context, number int, title, body string) error {
	_, err := write(ctx, g, http.MethodPatch, g.path("pulls/%d", number), gitHubDescription{Title: title, Body: body})
	return err
}
