package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff"
)

// GitHub numbers three kinds of posts apart. An id starts as the anchor in the post's address does.
const (
	onDiff         = "discussion_r"
	inReview       = "pullrequestreview-"
	inConversation = "issuecomment-"
)

// The states of a review that matter here. Only its author can see a pending one.
const (
	reviewPending   = "PENDING"
	reviewDismissed = "DISMISSED"
)

// resolvedQuery asks for the one thing that the REST API does not tell.
const resolvedQuery = `query($owner: String!, $name: String!, $number: Int!, $endCursor: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $endCursor) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved comments(first: 1) { nodes { id } } }
    }
  } }
}`

func (p post) comment(kind, me string) markedComment {
	return readMark(handoff.Comment{
		ID: fmt.Sprint(kind, p.ID), Author: p.User.Login, Body: p.Body, At: cmp.Or(p.Submitted, p.Created),
		Bot: p.User.isBot(),
	}, me)
}

func (g gitHub) Threads(ctx context.Context, number int) ([]handoff.Thread, error) {
	threads, err := g.threads(ctx, number)
	if err != nil {
		return nil, err
	}
	err = fillAccess(threads, func(author string) (access, error) { return g.access(ctx, author) })
	if err != nil {
		return nil, err
	}
	return threads, nil
}

func (g gitHub) threads(ctx context.Context, number int) ([]handoff.Thread, error) {
	reviews, err := list[post](ctx, g, g.path("pulls/%d/reviews?per_page=100", number))
	if err != nil {
		return nil, err
	}
	comments, err := list[post](ctx, g, g.path("pulls/%d/comments?per_page=100", number))
	if err != nil {
		return nil, err
	}
	conversation, err := list[post](ctx, g, g.path("issues/%d/comments?per_page=100", number))
	if err != nil || len(reviews)+len(comments)+len(conversation) == 0 {
		return nil, err
	}
	me, err := g.login(ctx)
	if err != nil {
		return nil, err
	}
	for _, review := range reviews {
		if review.State == reviewPending {
			comments = slices.DeleteFunc(comments, func(p post) bool { return p.Review == review.ID })
		}
	}
	threads, err := g.diffThreads(ctx, number, comments, me)
	if err != nil {
		return nil, err
	}
	for _, p := range reviews {
		if p.State != reviewPending && strings.TrimSpace(p.Body) != "" {
			c := p.comment(inReview, me)
			threads = addTo(threads, c.ID, c, handoff.Thread{ID: c.ID, URL: p.URL, Resolved: p.State == reviewDismissed})
		}
	}
	for _, p := range conversation {
		c := p.comment(inConversation, me)
		threads = addTo(threads, c.thread, c, handoff.Thread{ID: c.ID, URL: p.URL})
	}
	return oldestFirst(threads), nil
}

func (g gitHub) diffThreads(ctx context.Context, number int, comments []post, me string) ([]handoff.Thread, error) {
	if len(comments) == 0 {
		return nil, nil
	}
	const firstComments = ".data.repository.pullRequest.reviewThreads.nodes[] | select(.isResolved) | .comments.nodes[]"
	resolved, err := paginate[node](ctx, g.cli, "graphql", "--raw-field", "query="+resolvedQuery,
		"--raw-field", "owner="+g.repo.Owner, "--raw-field", "name="+g.repo.Name,
		"--field", fmt.Sprint("number=", number), "--jq", firstComments)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(comments, func(a, b post) int { return cmp.Compare(a.ID, b.ID) })
	var threads []handoff.Thread
	for _, p := range comments {
		opened := handoff.Thread{
			ID: fmt.Sprint(onDiff, cmp.Or(p.InReplyTo, p.ID)), URL: p.URL, Path: p.Path, Line: p.Line,
			Resolved: slices.Contains(resolved, node{p.Node}),
		}
		threads = addTo(threads, opened.ID, p.comment(onDiff, me), opened)
	}
	return threads, nil
}

type node struct {
	ID string `json:"id"`
}

type permission struct {
	// Level is "write" for the role of a maintainer too, and "read" for that of triage.
	Level string `json:"permission"`
}

// access is unknown to a login that may not push to the repository itself.
func (g gitHub) access(ctx context.Context, author string) (access, error) {
	granted, err := get[permission](ctx, g.cli, g.path("collaborators/%s/permission", url.PathEscape(author)))
	if hasStatus(err, http.StatusForbidden, http.StatusNotFound) {
		return access{unknown: hasStatus(err, http.StatusForbidden)}, nil
	}
	return access{canWrite: granted.Level == "admin" || granted.Level == "write"}, err
}

func (g gitHub) Reply(ctx context.Context, number int, thread handoff.Thread, answers string, body string) error {
	threads, err := g.threads(ctx, number)
	if err != nil {
		return err
	}
	path := g.path("issues/%d/comments", number)
	first, takesReplies := strings.CutPrefix(thread.ID, onDiff)
	if takesReplies {
		path = g.path("pulls/%d/comments/%s/replies", number, first)
	} else {
		body = fmt.Sprintf("In reply to %s\n\n%s", thread.URL, body)
	}
	body, err = replyBody(threads, thread.ID, answers, body)
	if err != nil || body == "" {
		return err
	}
	_, err = write(ctx, g, http.MethodPost, path, edit{body})
	return err
}
