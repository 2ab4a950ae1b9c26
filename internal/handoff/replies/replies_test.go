package replies

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
)

func reviewQuoting(quote string) *analysis.Previous {
	evidence := []run.Evidence{{Citation: run.Citation{Path: "a.go", Quote: quote}, Checked: true, Source: run.InSnapshot}}
	return &analysis.Previous{Findings: []analysis.Earlier{
		{Statement: run.Statement{ID: "aaa111", Title: "Divides by zero", Evidence: evidence}},
		{Statement: run.Statement{ID: "bbb222", Title: "Another"}},
	}}
}

func thread(comments ...handoff.Comment) []handoff.Thread {
	for i := range comments {
		comments[i].ID = fmt.Sprint(i)
	}
	return []handoff.Thread{{Finding: "aaa111", Comments: comments}}
}

func byMaintainer(body string) handoff.Comment {
	return handoff.Comment{Author: "mia", CanWrite: true, Body: body}
}

func TestWordings(t *testing.T) {
	for want, bodies := range map[handoff.ReplyKind][]string{
		handoff.ReplyDismisses: {
			"won't fix", "WONTFIX", "Won’t fix: the list is not empty.", "**Won't fix** - too rare", "We won't fix this, callers check.",
			"Not going to fix it because it is dead code", "This is by design.", "False positive, see the guard above",
			"Works as intended", "Won't fix\r\n\r\nIt is rare", "> Why is this so?\n\nIntentional: see the docs", "Not a bug.",
			"Not fixing: it is dead code", "I'm not fixing this, it is rare",
		},
		handoff.ReplySaysFixed: {"Fixed", "fixed in 1a2b3c", "Done, thanks!", "This is now fixed.", "I've addressed this", "Should be fixed now"},
		handoff.ReplyOther: {
			"Won't fix?", "Is this a won't fix", "This is not a won't fix", "Not a false positive.", "Not intentional.", "It won't fix itself",
			"That won't fix it.", "Won't fix the crash", "> won't fix", "> He said\nwon't fix", ">>>\nwon't fix\n>>>", "\"Won't fix\" is no answer",
			"`won't fix`", "````\n```\nwon't fix\n````", "    won't fix", "<!-- won't fix --> Looks fine", "~~Won't fix~~",
			"Not fixing this, the service will crash in production.", "By design, this has to fail", "False positive, I think", "Won't fix. Or should we?", "Won't fix, unless it recurs",
			"Not a bug, but it must go", "False positive: no.", "Intentional. Please fix the rest of it", "Not fixed", "Fixed-size buffers do that",
		},
	} {
		for _, body := range bodies {
			heard := Reader{Review: reviewQuoting("x")}.Read(thread(byMaintainer(body)))
			require.Equal(t, want, heard[0].Kind, body)
		}
	}
}

func TestWhoMayDismiss(t *testing.T) {
	for _, c := range []struct {
		comment handoff.Comment
		ci      bool
		why     string
	}{
		{handoff.Comment{Author: "mia", CanWrite: true}, true, ""},
		{handoff.Comment{Author: "ann", CanWrite: true}, false, ""},
		{handoff.Comment{Author: "Ann", CanWrite: true}, true, "own author"},
		{handoff.Comment{Author: "sam"}, false, "no write access"},
		{handoff.Comment{Author: "sam", AccessUnknown: true}, false, "does not tell"},
	} {
		c.comment.Body = "Won't fix"
		reader := Reader{Review: reviewQuoting("x"), Author: "ann", CI: c.ci}
		heard := reader.Read(thread(c.comment))
		require.Contains(t, note(heard[0].ReviewReply), c.why)
		require.Equal(t, c.why == "", len(reader.Dismissed(heard)) == 1, "%+v", c)
	}
	own := handoff.Comment{Body: "Won't fix", CanWrite: true, BySynod: true}
	require.Empty(t, Reader{Review: reviewQuoting("x")}.Read(thread(own, handoff.Comment{Body: "Won't fix", Bot: true})))
}

func TestOnlyWriteAccessTakesADismissalBack(t *testing.T) {
	reader := Reader{Review: reviewQuoting("x")}
	wontFix, again := byMaintainer("Won't fix"), byMaintainer("On second thought, please fix this.")
	require.Empty(t, reader.Dismissed(reader.Read(thread(wontFix, again))))
	require.Len(t, reader.Dismissed(reader.Read(thread(again, wontFix, byMaintainer("Thanks")))), 1)
	flood := []handoff.Comment{wontFix}
	for range 2 * maxShown {
		flood = append(flood, handoff.Comment{Author: "sam", Body: "Please fix"})
	}
	heard := reader.Read(thread(flood...))
	require.Len(t, heard, maxShown+1)
	require.Len(t, reader.Dismissed(heard), 1)
}

func TestACommentOutsideItsThreadNamesTheFinding(t *testing.T) {
	for body, want := range map[string]int{
		"`bbb222`: won't fix, it is rare": 1, "Won't fix bbb222": 1, "Won't fix": 0, "Won't fix aaa111, see bbb222": 0, "> bbb222\n\nWon't fix": 0,
	} {
		reader := Reader{Review: reviewQuoting("x")}
		heard := reader.Read([]handoff.Thread{{Comments: []handoff.Comment{byMaintainer(body)}}})
		require.Len(t, reader.Dismissed(heard), want, body)
	}
}

func TestADismissalKeepsTheCodeThatItWasAbout(t *testing.T) {
	threads := thread(byMaintainer("Won't fix: rare"))
	first := Reader{Review: reviewQuoting("old code")}
	later := Reader{Review: reviewQuoting("new code")}
	later.Review.Dismissed = first.Dismissed(first.Read(threads))

	heard := later.Read(threads)
	pull := &handoff.Pull{Replies: []handoff.ReviewReply{heard[0].ReviewReply}, Dismissed: later.Dismissed(heard)}
	require.Len(t, pull.Dismissals(), 1)
	require.Equal(t, "old code", pull.Dismissals()[0].Evidence[0].Quote)
	require.Equal(t, "mia replied: Won't fix: rare", pull.Dismissals()[0].Reason)

	pull.Replies = nil
	require.Empty(t, pull.Dismissals(), "the reply was deleted")
}
