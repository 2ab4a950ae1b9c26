package forge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/analysis"
)

// post is a review, a comment on the diff, or a comment in the conversation.
type post struct {
	ID          int64     `json:"id"`
	Node        string    `json:"node_id"`
	URL         string    `json:"html_url"`
	Body        string    `json:"body"`
	User        user      `json:"user"`
	Association string    `json:"author_association"`
	Created     time.Time `json:"created_at"`
	// A review has these.
	State     string    `json:"state"`
	Submitted time.Time `json:"submitted_at"`
	// A comment on the diff has the rest. One that is outdated has no line.
	Review    int64  `json:"pull_request_review_id"`
	InReplyTo int64  `json:"in_reply_to_id"`
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	Line      int    `json:"line"`
}

type newReview struct {
	Commit   string    `json:"commit_id"`
	Event    string    `json:"event"`
	Body     string    `json:"body"`
	Comments []Comment `json:"comments"`
}

// own lists the posts that this login has made. Anyone can copy a marker, so that alone proves nothing.
func (g gitHub) own(ctx context.Context, number int, kind string) ([]post, error) {
	posts, err := list[post](ctx, g, g.path("pulls/%d/%s?per_page=100", number, kind))
	if err != nil || len(posts) == 0 {
		return nil, err
	}
	me, err := g.login(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(posts, func(p post) bool { return p.User.Login != me }), nil
}

func (g gitHub) ownReview(ctx context.Context, number int) (post, error) {
	reviews, err := g.own(ctx, number, "reviews")
	if i := slices.IndexFunc(reviews, func(p post) bool { return memoryMark.MatchString(p.Body) }); i >= 0 {
		return reviews[i], nil
	}
	return post{}, err
}

func (g gitHub) Recall(ctx context.Context, number int) (*analysis.Previous, error) {
	review, err := g.ownReview(ctx, number)
	return recall(review.Body), err
}

func (g gitHub) Publish(ctx context.Context, number int, r Review) (link string, err error) {
	earlier, err := g.ownReview(ctx, number)
	if err != nil {
		return "", err
	}
	posted, err := g.own(ctx, number, "comments")
	if err != nil {
		return "", err
	}
	maySuggest := slices.ContainsFunc(r.Comments, suggests) && g.isHead(ctx, number, r.Commit)
	var fresh []Comment
	for _, c := range r.Comments {
		if !maySuggest {
			c.Suggestion = nil
		}
		c = c.marked()
		i := slices.IndexFunc(posted, func(p post) bool { return strings.HasSuffix(p.Body, c.mark()) })
		switch {
		case i >= 0:
			p := posted[i]
			err = errors.Join(err, g.update(ctx, p, c.at(p.Path, p.StartLine, p.Line).Body))
		case c.Line > 0 || suggests(c):
			fresh = append(fresh, c)
		}
	}
	if earlier.ID == 0 {
		return g.create(ctx, number, r, fresh)
	}
	link, errRest := g.complete(ctx, number, earlier, r, fresh)
	return link, errors.Join(err, errRest)
}

// isHead reports whether the pull request is known to be still at that commit.
func (g gitHub) isHead(ctx context.Context, number int, commit string) bool {
	current, err := g.Pull(ctx, number)
	return err == nil && current.Head == commit
}

// create posts the review with its comments. GitHub refuses all of it for one comment that it cannot place, as on a
// file whose diff it does not show. The review then goes first, and its comments one by one.
func (g gitHub) create(ctx context.Context, number int, r Review, comments []Comment) (link string, err error) {
	deliver := func(comments []Comment) (string, error) {
		review := newReview{r.Commit, "COMMENT", r.Body + remember(r.Memory), comments}
		return write(ctx, g, "POST", g.path("pulls/%d/reviews", number), review)
	}
	link, err = offer(comments, deliver)
	if isRefusal(err) && len(comments) > 0 {
		_, err = deliver([]Comment{})
		if err == nil {
			return g.completeOwn(ctx, number, r, comments)
		}
	}
	if isRefusal(err) {
		err = fmt.Errorf("%w; GitHub takes no review while you have a pending one, so submit or delete any", err)
	}
	return link, err
}

func (g gitHub) completeOwn(ctx context.Context, number int, r Review, comments []Comment) (link string, err error) {
	own, err := g.ownReview(ctx, number)
	if err != nil {
		return "", err
	}
	if own.ID == 0 {
		return "", errors.New("the review was posted without its comments, and GitHub does not list it")
	}
	return g.complete(ctx, number, own, r, comments)
}

// complete adds comments to a review that is posted, and brings its body up to date. That gets what GitHub refuses.
func (g gitHub) complete(
	ctx context.Context, number int, review post, r Review, comments []Comment,
) (link string, err error) {
	var refused []Comment
	for _, c := range comments {
		c.Commit = r.Commit
		errComment := g.comment(ctx, number, c)
		if isRefusal(errComment) {
			refused = append(refused, c)
		} else {
			err = errors.Join(err, errComment)
		}
	}
	memory := remember(r.Memory)
	body := withRefused(r.Body, refused, maxWholeBody-len(memory)) + memory
	link, errBody := write(ctx, g, "PUT", g.path("pulls/%d/reviews/%d", number, review.ID), edit{body})
	return link, errors.Join(err, errBody)
}

func (g gitHub) update(ctx context.Context, comment post, body string) error {
	if comment.Body == body {
		return nil
	}
	_, err := write(ctx, g, "PATCH", g.path("pulls/comments/%d", comment.ID), edit{body})
	return err
}

// comment adds one comment to a pull request that has synod's review already.
func (g gitHub) comment(ctx context.Context, number int, c Comment) error {
	_, err := offer([]Comment{c}, func(placed []Comment) (string, error) {
		if len(placed) == 0 { // the review's body has the finding
			return "", nil
		}
		return write(ctx, g, "POST", g.path("pulls/%d/comments", number), placed[0])
	})
	return err
}
