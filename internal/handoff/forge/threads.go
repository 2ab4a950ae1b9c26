package forge

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/text"
)

// markKind says what one of synod's posts is.
type markKind string

const (
	markReview  markKind = "review"
	markFinding markKind = "finding"
	markReply   markKind = "reply"
)

// lastMark counts only on a post's last line. synod ends each post with its own, so no text within can forge one.
var lastMark = regexp.MustCompile(`(?:^|\n)<!-- synod:(review|finding|reply) (\S*)(?: (\S+))? -->\s*$`)

var plainID = regexp.MustCompile(`^\w+(?:-\w+)*$`)

func mark(kind markKind, values ...string) string {
	return fmt.Sprintf("\n\n<!-- synod:%s %s -->", kind, strings.Join(values, " "))
}

// markedComment is a comment with what its mark says.
type markedComment struct {
	handoff.Comment
	finding string
	// thread is the one in which a reply of synod's belongs.
	thread string
}

// readMark trusts a mark only under synod's own login, since anyone can copy one.
func readMark(comment handoff.Comment, me string) markedComment {
	read := markedComment{Comment: comment}
	parts := lastMark.FindStringSubmatch(comment.Body)
	if parts == nil || me == "" || comment.Author != me {
		return read
	}
	read.BySynod = true
	read.Body = strings.TrimSpace(strings.TrimSuffix(comment.Body, parts[0]))
	switch markKind(parts[1]) {
	case markFinding:
		read.finding = parts[2]
	case markReply:
		read.thread, read.Answers = parts[2], parts[3]
	}
	return read
}

// addTo puts a comment into the thread with that id, and otherwise lets it open the given one.
func addTo(threads []handoff.Thread, id string, comment markedComment, opened handoff.Thread) []handoff.Thread {
	i := slices.IndexFunc(threads, func(t handoff.Thread) bool { return t.ID == id })
	if i >= 0 {
		threads[i].Comments = append(threads[i].Comments, comment.Comment)
		return threads
	}
	opened.Finding, opened.Comments = comment.finding, []handoff.Comment{comment.Comment}
	return append(threads, opened)
}

func oldestFirst(threads []handoff.Thread) []handoff.Thread {
	slices.SortStableFunc(threads, func(a, b handoff.Thread) int { return a.Comments[0].At.Compare(b.Comments[0].At) })
	return threads
}

// access is what the forge says of a person's rights.
type access struct{ canWrite, unknown, bot bool }

// fillAccess asks once for each person who has written.
func fillAccess(threads []handoff.Thread, lookUp func(author string) (access, error)) error {
	known := map[string]access{}
	for _, thread := range threads {
		for i, comment := range thread.Comments {
			if comment.BySynod || comment.Bot || comment.Author == "" {
				continue
			}
			rights, asked := known[comment.Author]
			if !asked {
				var err error
				rights, err = lookUp(comment.Author)
				if err != nil {
					return err
				}
				known[comment.Author] = rights
			}
			comment.CanWrite, comment.AccessUnknown, comment.Bot = rights.canWrite, rights.unknown, rights.bot
			thread.Comments[i] = comment
		}
	}
	return nil
}

// replyBody is a reply as it is sent. It is empty if the threads have it already.
func replyBody(threads []handoff.Thread, thread, answers, body string) (string, error) {
	if !plainID.MatchString(thread) || !plainID.MatchString(answers) {
		return "", fmt.Errorf("the forge has no comment %q in a thread %q", answers, thread)
	}
	for _, t := range threads {
		if slices.ContainsFunc(t.Comments, func(c handoff.Comment) bool { return c.Answers == answers }) {
			return "", nil
		}
	}
	return text.Clip(body, MaxBody) + mark(markReply, thread, answers), nil
}
