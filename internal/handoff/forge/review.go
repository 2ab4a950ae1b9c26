package forge

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
)

const (
	// actionsLogin is who a workflow's token posts as.
	actionsLogin = "github-actions" + botSuffix
	botSuffix    = "[bot]"
	// MaxBody bounds the Markdown that synod writes for a body. GitHub takes 65,536 characters with what is added to it.
	MaxBody, maxMemory = 30_000, 35_000
	maxWholeBody       = 65_300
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
	// Brief is the finding in one line, for a body that has no room for more.
	Brief string `json:"-"`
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
	me, err := g.login(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(posts, func(p post) bool { return p.User.Login != me }), nil
}

// login is the name under which the token posts. An app's token may not ask for that in the REST API.
func (g GitHub) login(ctx context.Context) (string, error) {
	me, err := get[user](ctx, g, "user")
	if !hasStatus(err, http.StatusForbidden) {
		return me.Login, err
	}
	out, err := g.call(ctx, nil, "graphql", "--raw-field", "query={viewer{login}}", "--jq", ".data.viewer.login")
	app := strings.TrimSuffix(strings.TrimSpace(string(out)), botSuffix)
	if err != nil || app == "" {
		return actionsLogin, nil //nolint:nilerr // most such tokens are a workflow's
	}
	return app + botSuffix, nil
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
	if earlier.ID == 0 {
		return g.create(ctx, number, r, fresh)
	}
	link, errRest := g.complete(ctx, number, earlier, r, fresh)
	return link, errors.Join(err, errRest)
}

// create posts the review with its comments. GitHub refuses all of it for one comment that it cannot place, as on a
// file whose diff it does not show. The review then goes first, and its comments one by one.
func (g GitHub) create(ctx context.Context, number int, r Review, comments []Comment) (link string, err error) {
	deliver := func(comments []Comment) (string, error) {
		review := newReview{r.Commit, "COMMENT", r.Body + remember(r.Memory), comments}
		return send(ctx, g, "POST", g.path("pulls/%d/reviews", number), review)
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

func (g GitHub) completeOwn(ctx context.Context, number int, r Review, comments []Comment) (link string, err error) {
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
func (g GitHub) complete(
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
	link, errBody := send(ctx, g, "PUT", g.path("pulls/%d/reviews/%d", number, review.ID), edit{body})
	return link, errors.Join(err, errBody)
}

// withRefused adds the comments in full if all of them fit within size, and otherwise a line for each that fits.
func withRefused(body string, refused []Comment, size int) string {
	whole := body
	for _, c := range refused {
		whole += "\n\n" + strings.TrimSuffix(c.Body, c.mark())
	}
	if len(whole) <= size {
		return whole
	}
	body += "\n"
	for i, c := range refused {
		line := "\n- " + c.Brief
		if len(body)+len(line) > size {
			return body + fmt.Sprintf("\n- The run's own report has %d more.", len(refused)-i)
		}
		body += line
	}
	return body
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
