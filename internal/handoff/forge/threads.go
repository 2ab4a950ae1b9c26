package forge

import (
	"context"
	"fmt"
	"net/url"
	"strings"
)

// Thread is an issue or a pull request.
type Thread struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	URL   string `json:"html_url"`
	// Comments counts the replies.
	Comments int `json:"comments"`
	Base     struct {
		Ref string `json:"ref"`
	} `json:"base"`
}

// Text is the thread's opening post.
func (t Thread) Text() string {
	return strings.TrimSpace(t.Title + "\n\n" + strings.ReplaceAll(t.Body, "\r\n", "\n"))
}

// Issue reads an issue.
func (g GitHub) Issue(ctx context.Context, number int) (Thread, error) {
	return get[Thread](ctx, g, g.path("issues/%d", number))
}

// reply is a comment on an issue.
type reply struct {
	Body        string `json:"body"`
	User        user   `json:"user"`
	Association string `json:"author_association"`
}

// IssueComments is the replies to an issue as one text, the oldest first. Each has its author's role in the project.
func (g GitHub) IssueComments(ctx context.Context, number int) (string, error) {
	replies, err := list[reply](ctx, g, g.path("issues/%d/comments?per_page=100", number))
	texts := make([]string, len(replies))
	for i, r := range replies {
		// Each line is set off, so that no comment can pass for the start of another person's.
		body := strings.NewReplacer("\r\n", "\n> ", "\r", "\n> ", "\n", "\n> ").Replace(strings.TrimSpace(r.Body))
		texts[i] = fmt.Sprintf("%s (%s) wrote:\n> %s\n", r.User.Login, strings.ToLower(r.Association), body)
	}
	return strings.Join(texts, "\n"), err
}

// PullRequest is a thread with the branch that it proposes.
type PullRequest struct {
	Thread
	Head struct {
		Ref string `json:"ref"`
		SHA string `json:"sha"`
	} `json:"head"`
}

// Pull reads a pull request.
func (g GitHub) Pull(ctx context.Context, number int) (PullRequest, error) {
	return get[PullRequest](ctx, g, g.path("pulls/%d", number))
}

// Proposal is a pull request to be opened. Head is owner:branch.
type Proposal struct {
	Title string `json:"title"`
	Body  string `json:"body"`
	Head  string `json:"head"`
	Base  string `json:"base"`
}

// Propose opens a pull request, unless its branch has an open one, and returns its address.
func (g GitHub) Propose(ctx context.Context, p Proposal) (string, error) {
	existing, err := list[Thread](ctx, g, g.path("pulls?%s", url.Values{"head": {p.Head}, "state": {"open"}}.Encode()))
	if err != nil {
		return "", err
	}
	if len(existing) > 0 {
		return existing[0].URL, nil
	}
	return send(ctx, g, "POST", g.path("pulls"), p)
}
