package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/text"
)

const maxGitLabTitle = 255

type gitLabIssue struct {
	Title    string `json:"title"`
	Body     string `json:"description"`
	Comments int    `json:"user_notes_count"`
}

func (g gitLab) Issue(ctx context.Context, number int) (Issue, error) {
	issue, err := get[gitLabIssue](ctx, g.cli, g.path("issues/%d", number))
	return Issue(issue), err
}

func (g gitLab) IssueComments(ctx context.Context, number int) (string, error) {
	notes, err := pages[note](ctx, g, g.path("issues/%d/notes?order_by=created_at&sort=asc", number))
	if err != nil {
		return "", err
	}
	threads, err := g.withAccess(ctx, conversation{discussions: []discussion{{Notes: notes}}})
	var texts []string
	for _, thread := range threads {
		for _, comment := range thread.Comments {
			texts = append(texts, Quoted(comment.Author, comment.Role(), comment.Body))
		}
	}
	return strings.Join(texts, "\n"), err
}

type mergeRequest struct {
	IID           int        `json:"iid"`
	URL           string     `json:"web_url"`
	State         string     `json:"state"`
	Title         string     `json:"title"`
	Description   string     `json:"description"`
	Author        gitLabUser `json:"author"`
	SourceBranch  string     `json:"source_branch"`
	TargetBranch  string     `json:"target_branch"`
	SourceProject int64      `json:"source_project_id"`
	TargetProject int64      `json:"target_project_id"`
	SHA           string     `json:"sha"`
	// HeadPipeline is in no list.
	HeadPipeline *pipeline `json:"head_pipeline"`
}

// endedStates leaves out "locked", which a merge request is for a moment while it is merged.
var endedStates = map[string]handoff.PullState{"merged": handoff.PullMerged, "closed": handoff.PullClosed}

func (m mergeRequest) pullRequest(head handoff.Repo) handoff.PullRequest {
	return handoff.PullRequest{
		Number: m.IID, URL: m.URL, State: cmp.Or(endedStates[m.State], handoff.PullOpen), Title: m.Title,
		Body: m.Description, Author: m.Author.Username, Base: m.TargetBranch, Branch: m.SourceBranch,
		HeadRepo: head, Head: m.SHA,
	}
}

type project struct {
	ID   int64  `json:"id"`
	Path string `json:"path_with_namespace"`
}

func (g gitLab) mergeRequest(ctx context.Context, number int) (mergeRequest, error) {
	return get[mergeRequest](ctx, g.cli, g.path("merge_requests/%d", number))
}

func (g gitLab) Pull(ctx context.Context, number int) (handoff.PullRequest, error) {
	m, err := g.mergeRequest(ctx, number)
	if err != nil {
		return handoff.PullRequest{}, err
	}
	if m.SourceProject == m.TargetProject {
		return m.pullRequest(g.repo), nil
	}
	fork, err := get[project](ctx, g.cli, fmt.Sprint("projects/", m.SourceProject))
	if err != nil && !hasStatus(err, http.StatusForbidden, http.StatusNotFound) { // it may be private, or deleted
		return handoff.PullRequest{}, err
	}
	return m.pullRequest(repoAt(g.repo.Host, fork.Path)), nil
}

func (gitLab) PullRef(number int) string { return fmt.Sprintf("refs/merge-requests/%d/head", number) }

func (g gitLab) FindPull(ctx context.Context, head handoff.Repo, branch string) (handoff.PullRequest, bool, error) {
	head = cmp.Or(head, g.repo)
	query := url.Values{"source_branch": {branch}, "state": {"all"}}
	listed, err := pages[mergeRequest](ctx, g, g.path("merge_requests?%s", query.Encode()))
	if err != nil || len(listed) == 0 {
		return handoff.PullRequest{}, false, err
	}
	source, err := get[project](ctx, g.cli, projectPath(head))
	if err != nil {
		return handoff.PullRequest{}, false, err
	}
	var pulls []handoff.PullRequest
	for _, m := range listed {
		if m.SourceProject == source.ID { // any fork may have a branch of that name
			pulls = append(pulls, m.pullRequest(head))
		}
	}
	pull, found := openOrLatest(pulls)
	return pull, found, nil
}

type gitLabDescription struct {
	Title         string `json:"title"`
	Description   string `json:"description"`
	SourceBranch  string `json:"source_branch,omitempty"`
	TargetBranch  string `json:"target_branch,omitempty"`
	TargetProject int64  `json:"target_project_id,omitempty"`
}

func describe(title, body string) gitLabDescription {
	return gitLabDescription{Title: text.Clip(inert(text.Line(title)), maxGitLabTitle), Description: inert(body)}
}

// Propose asks the project that has the branch, and names the other as the target.
func (g gitLab) Propose(ctx context.Context, p Proposal) (handoff.PullRequest, error) {
	head := cmp.Or(p.HeadRepo, g.repo)
	existing, found, err := g.FindPull(ctx, head, p.Branch)
	if err != nil || found && existing.State == handoff.PullOpen {
		return existing, err
	}
	target, err := get[project](ctx, g.cli, projectPath(g.repo))
	if err != nil {
		return handoff.PullRequest{}, err
	}
	proposal := describe(p.Title, p.Body)
	proposal.SourceBranch, proposal.TargetBranch, proposal.TargetProject = p.Branch, p.Base, target.ID
	made, err := send[mergeRequest](ctx, g.cli, http.MethodPost, projectPath(head)+"/merge_requests", proposal)
	if err != nil {
		return handoff.PullRequest{}, err
	}
	return made.pullRequest(head), nil
}

func (g gitLab) Redescribe(ctx context.Context, number int, title, body string) error {
	_, err := send[mergeRequest](ctx, g.cli, http.MethodPut, g.path("merge_requests/%d", number), describe(title, body))
	return err
}
