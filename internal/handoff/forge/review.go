package forge

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
)

const (
	// actionsLogin is who a workflow's token posts as; it may not ask who it is.
	actionsLogin = "github-actions[bot]"
	// MaxBody bounds the Markdown that synod writes for a body. GitHub takes 65,536 characters with what is added to it.
	MaxBody, maxMemory = 30_000, 35_000
)

var memoryMark = regexp.MustCompile(`<!-- synod:review ([\w+/=]*) -->\s*$`)

// Review is what synod has to say on a pull request.
type Review struct {
	Commit   string
	Body     string
	Comments []Comment
	// Memory travels hidden in the body, for a runner that has no earlier run.
	Memory analysis.Previous
}

// Comment is a finding on a line of the diff or, with no line, only an update to a comment that exists.
type Comment struct {
	Finding string `json:"-"`
	Body    string `json:"body"`
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Side    string `json:"side"`
	Commit  string `json:"commit_id,omitempty"`
	// StartLine and StartSide are set for a comment on several lines, of which Line is the last.
	StartLine int    `json:"start_line,omitempty"`
	StartSide string `json:"start_side,omitempty"`
	// Suggestion is posted instead, if the forge takes it.
	Suggestion *Suggestion `json:"-"`
}

// marked is the comment as it is sent, with the mark by which a later run finds it.
func (c Comment) marked() Comment {
	c.Body += c.mark()
	c.Side = rightSide
	if c.Suggestion != nil {
		suggestion := *c.Suggestion
		suggestion.Body += c.mark()
		c.Suggestion = &suggestion
	}
	return c
}

func (c Comment) mark() string { return "\n\n<!-- synod:finding " + c.Finding + " -->" }

type post struct {
	ID   int64  `json:"id"`
	Body string `json:"body"`
	User user   `json:"user"`
	// The rest is where a comment stands now. One that is outdated has no line.
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	Line      int    `json:"line"`
}

type user struct {
	Login string `json:"login"`
}

type newReview struct {
	Commit   string    `json:"commit_id"`
	Event    string    `json:"event"`
	Body     string    `json:"body"`
	Comments []Comment `json:"comments"`
}

type edit struct {
	Body string `json:"body"`
}

// own lists the posts that this login has made. Anyone can copy a marker, so that alone proves nothing.
func (g GitHub) own(ctx context.Context, number int, kind string) ([]post, error) {
	posts, err := list[post](ctx, g, g.path("pulls/%d/%s?per_page=100", number, kind))
	if err != nil || len(posts) == 0 {
		return nil, err
	}
	me, err := get[user](ctx, g, "user")
	if err != nil && !strings.Contains(err.Error(), "(HTTP 403)") {
		return nil, err
	}
	return slices.DeleteFunc(posts, func(p post) bool { return p.User.Login != cmp.Or(me.Login, actionsLogin) }), nil
}

func (g GitHub) ownReview(ctx context.Context, number int) (post, error) {
	reviews, err := g.own(ctx, number, "reviews")
	if i := slices.IndexFunc(reviews, func(p post) bool { return memoryMark.MatchString(p.Body) }); i >= 0 {
		return reviews[i], nil
	}
	return post{}, err
}

// Recall is what synod's review of the pull request knew, or nil if there is none.
func (g GitHub) Recall(ctx context.Context, number int) (*analysis.Previous, error) {
	review, err := g.ownReview(ctx, number)
	if err != nil || review.ID == 0 {
		return nil, err
	}
	var memory analysis.Previous
	data, _ := base64.StdEncoding.DecodeString(memoryMark.FindStringSubmatch(review.Body)[1])
	if json.Unmarshal(data, &memory) != nil {
		return nil, nil //nolint:nilerr // somebody has edited it, and the review starts from scratch
	}
	return &memory, nil
}

// remember drops the last findings, which matter least, until the rest fit.
func remember(memory analysis.Previous) string {
	for ; ; memory.Findings = memory.Findings[:len(memory.Findings)*3/4] {
		data, _ := json.Marshal(memory) // plain data
		if encoded := base64.StdEncoding.EncodeToString(data); len(encoded) <= maxMemory {
			return "\n\n<!-- synod:review " + encoded + " -->"
		}
	}
}

// Publish posts the review or, if synod has one on the pull request, brings that and its comments up to date.
func (g GitHub) Publish(ctx context.Context, number int, r Review) (link string, err error) {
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
			err = errors.Join(err, g.update(ctx, posted[i], c.at(posted[i]).Body))
		case c.Line > 0 || suggests(c):
			fresh = append(fresh, c)
		}
	}
	body := r.Body + remember(r.Memory)
	if earlier.ID == 0 {
		return offer(fresh, func(comments []Comment) (string, error) {
			return send(ctx, g, "POST", g.path("pulls/%d/reviews", number), newReview{r.Commit, "COMMENT", body, comments})
		})
	}
	for _, c := range fresh {
		c.Commit = r.Commit
		err = errors.Join(err, g.comment(ctx, number, c))
	}
	link, errBody := send(ctx, g, "PUT", g.path("pulls/%d/reviews/%d", number, earlier.ID), edit{body})
	return link, errors.Join(err, errBody)
}

func (g GitHub) update(ctx context.Context, comment post, body string) error {
	if comment.Body == body {
		return nil
	}
	_, err := send(ctx, g, "PATCH", g.path("pulls/comments/%d", comment.ID), edit{body})
	return err
}

// comment adds one comment to a pull request that has synod's review already.
func (g GitHub) comment(ctx context.Context, number int, c Comment) error {
	_, err := offer([]Comment{c}, func(placed []Comment) (string, error) {
		if len(placed) == 0 { // the review's body has the finding
			return "", nil
		}
		return send(ctx, g, "POST", g.path("pulls/%d/comments", number), placed[0])
	})
	return err
}
