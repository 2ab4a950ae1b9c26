package forge

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/synod/synod/internal/handoff"
)

type discussion struct {
	ID    string `json:"id"`
	Notes []note `json:"notes"`
}

type note struct {
	ID      int64      `json:"id"`
	Body    string     `json:"body"`
	Author  gitLabUser `json:"author"`
	Created time.Time  `json:"created_at"`
	System  bool       `json:"system"`
	// Confidential is the older name of Internal.
	Internal     bool     `json:"internal"`
	Confidential bool     `json:"confidential"`
	Resolvable   bool     `json:"resolvable"`
	Resolved     bool     `json:"resolved"`
	Position     position `json:"position"`
}

// isLeftOut also holds for what only members may read, since synod's answers could quote it to everybody.
func (n note) isLeftOut() bool { return n.System || n.Internal || n.Confidential }

// lineAt is 0 for an outdated note. GitLab moves the others along to each new head.
func (n note) lineAt(head string) int {
	if n.Position.Head != head {
		return 0
	}
	return n.Position.NewLine
}

func noteURL(mergeURL string, id int64) string { return fmt.Sprintf("%s#note_%d", mergeURL, id) }

func (d discussion) resolved() bool {
	isOpen := func(n note) bool { return n.Resolvable && !n.Resolved }
	return slices.ContainsFunc(d.Notes, func(n note) bool { return n.Resolved }) && !slices.ContainsFunc(d.Notes, isOpen)
}

// conversation is all that was said on a merge request, and who reads it.
type conversation struct {
	discussions []discussion
	merge       mergeRequest
	me          string
}

func (g gitLab) conversation(ctx context.Context, number int) (c conversation, err error) {
	c.merge, err = g.mergeRequest(ctx, number)
	if err != nil {
		return c, err
	}
	c.discussions, err = pages[discussion](ctx, g, g.path("merge_requests/%d/discussions", number))
	if err != nil {
		return c, err
	}
	me, err := get[gitLabUser](ctx, g.cli, "user")
	c.me = me.Username
	return c, err
}

func (c conversation) threads() []handoff.Thread {
	var threads []handoff.Thread
	for _, d := range c.discussions {
		for _, n := range d.Notes {
			if n.isLeftOut() {
				continue
			}
			comment := handoff.Comment{
				ID: strconv.FormatInt(n.ID, 10), Author: n.Author.Username, Body: n.Body, At: n.Created,
				Bot: tokenUser.MatchString(n.Author.Username),
			}
			opened := handoff.Thread{
				ID: d.ID, URL: noteURL(c.merge.URL, n.ID), Resolved: d.resolved(),
				Path: cmp.Or(n.Position.NewPath, n.Position.OldPath), Line: n.lineAt(c.merge.SHA),
			}
			threads = addTo(threads, d.ID, readMark(comment, c.me), opened)
		}
	}
	return oldestFirst(threads)
}

func (g gitLab) withAccess(ctx context.Context, c conversation) ([]handoff.Thread, error) {
	ids := map[string]int64{}
	for _, d := range c.discussions {
		for _, n := range d.Notes {
			ids[n.Author.Username] = n.Author.ID
		}
	}
	threads := c.threads()
	err := fillAccess(threads, func(author string) (access, error) { return g.access(ctx, ids[author]) })
	if err != nil {
		return nil, err
	}
	return threads, nil
}

func (g gitLab) Threads(ctx context.Context, number int) ([]handoff.Thread, error) {
	c, err := g.conversation(ctx, number)
	if err != nil {
		return nil, err
	}
	return g.withAccess(ctx, c)
}

func (g gitLab) Reply(ctx context.Context, number int, thread handoff.Thread, answers string, body string) error {
	c, err := g.conversation(ctx, number)
	if err != nil {
		return err
	}
	body, err = replyBody(c.threads(), thread.ID, answers, body)
	if err != nil || body == "" {
		return err
	}
	_, err = g.writeNote(ctx, http.MethodPost, g.path("merge_requests/%d/discussions/%s/notes", number, thread.ID), body)
	return err
}

func (g gitLab) writeNote(ctx context.Context, method, path, body string) (note, error) {
	return send[note](ctx, g.cli, method, path, edit{inert(body)})
}
