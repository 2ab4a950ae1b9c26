package forge

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
)

// own finds the first of this login's notes that opens a thread and that matches. Its id is 0 if there is none.
func (c conversation) own(matches func(body string) bool) note {
	for _, d := range c.discussions {
		if len(d.Notes) > 0 && d.Notes[0].Author.Username == c.me && matches(d.Notes[0].Body) {
			return d.Notes[0]
		}
	}
	return note{}
}

func (g gitLab) Recall(ctx context.Context, number int) (*analysis.Previous, error) {
	c, err := g.conversation(ctx, number)
	if err != nil {
		return nil, err
	}
	return recall(c.own(memoryMark.MatchString).Body), nil
}

// Publish makes a thread of each comment, and then one note of the body. That gets what GitLab has not taken.
func (g gitLab) Publish(ctx context.Context, number int, r Review) (link string, err error) {
	c, err := g.conversation(ctx, number)
	if err != nil {
		return "", err
	}
	diff, err := g.versionAt(ctx, number, r.Commit)
	if err != nil {
		return "", err
	}
	var unplaced []Comment
	for _, comment := range r.Comments {
		comment.Suggestion = comment.Suggestion.forGitLab()
		if c.merge.SHA != r.Commit {
			comment.Suggestion = nil
		}
		comment = comment.marked()
		errComment := g.comment(ctx, c, diff, comment)
		if errComment != nil && comment.Line > 0 {
			unplaced = append(unplaced, comment)
		}
		if !isRefusal(errComment) {
			err = errors.Join(err, errComment)
		}
		if isUnavailable(errComment) { // the rest would fail too, or make a rate limit last
			return "", err
		}
	}
	memory := remember(r.Memory)
	body := withRefused(r.Body, unplaced, maxWholeBody-len(memory)) + memory
	posted, errBody := g.put(ctx, number, c.own(memoryMark.MatchString), body)
	if errBody != nil {
		return "", errors.Join(err, errBody)
	}
	return noteURL(c.merge.URL, posted.ID), err
}

// put brings a note up to date, or adds it if its id is 0.
func (g gitLab) put(ctx context.Context, number int, n note, body string) (note, error) {
	switch {
	case n.ID == 0:
		return g.writeNote(ctx, http.MethodPost, g.path("merge_requests/%d/notes", number), body)
	case n.Body == inert(body):
		return n, nil
	default:
		return g.writeNote(ctx, http.MethodPut, g.path("merge_requests/%d/notes/%d", number, n.ID), body)
	}
}

type newDiscussion struct {
	Body     string   `json:"body"`
	Position position `json:"position"`
}

// errOffDiff is the refusal that GitLab would give.
var errOffDiff = &requestError{
	said: "GitLab's diff lacks the line", status: http.StatusBadRequest, exit: errors.ErrUnsupported,
}

func (g gitLab) comment(ctx context.Context, c conversation, diff version, comment Comment) error {
	number := c.merge.IID
	earlier := c.own(func(body string) bool { return strings.HasSuffix(body, comment.mark()) })
	if earlier.ID != 0 {
		// A suggestion says itself how many lines it replaces, so only its last one must be the note's.
		comment = comment.at(earlier.Position.NewPath, comment.suggesting().StartLine, earlier.lineAt(c.merge.SHA))
		_, err := g.put(ctx, number, earlier, comment.Body)
		return err
	}
	_, err := offer([]Comment{comment}, func(placed []Comment) (string, error) {
		if len(placed) == 0 { // the review's body has the finding
			return "", nil
		}
		at, isShown := diff.position(placed[0].Path, placed[0].Line)
		if !isShown {
			return "", errOffDiff
		}
		path := g.path("merge_requests/%d/discussions", number)
		_, err := send[discussion](ctx, g.cli, http.MethodPost, path, newDiscussion{inert(placed[0].Body), at})
		return "", err
	})
	return err
}

// forGitLab says in the suggestion's fence how many lines above the comment's own it replaces. It is nil if the code
// has a line that looks like a quick action, since escaping that would change what is committed.
func (s *Suggestion) forGitLab() *Suggestion {
	if s == nil {
		return nil
	}
	lines := strings.Split(strings.TrimRight(s.Body, "\n"), "\n")
	opening := lines[len(lines)-1] + "suggestion"
	for i, line := range slices.Backward(lines) {
		if quickAction.MatchString(line) {
			return nil
		}
		if line == opening {
			lines[i] += fmt.Sprintf(":-%d+0", s.Last-s.First)
			return &Suggestion{Body: strings.Join(lines, "\n"), Path: s.Path, First: s.First, Last: s.Last}
		}
	}
	return nil
}
