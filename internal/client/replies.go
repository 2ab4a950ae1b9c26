package client

import (
	"context"
	"fmt"
	"strings"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/handoff/replies"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// takeReplies reads what people have answered to synod's review. Without them a review is only stricter, so it goes on.
func takeReplies(ctx context.Context, site forge.Forge, pull handoff.PullRequest, request *intake.Request) {
	if request.Previous == nil {
		return
	}
	threads, err := site.Threads(ctx, request.Pull.Number)
	if err != nil {
		note := "The replies to the last review could not be read, so none of them counts: " + text.Line(err.Error())
		request.Notes = append(request.Notes, note)
	}
	reader := replies.Reader{Review: request.Previous, Author: pull.Author, CI: request.CI}
	heard := reader.Read(threads)
	request.Pull.Dismissed = reader.Dismissed(heard)
	var quoted []string
	for _, h := range heard {
		request.Pull.Replies = append(request.Pull.Replies, h.ReviewReply)
		said := forge.Quoted(h.Author, h.Said.Role(), h.Said.Body)
		quoted = append(quoted, fmt.Sprintf("On finding %s (%s), %s", h.Finding, text.Line(h.Title), said))
	}
	request.Notes = append(request.Notes, replies.Notes(request.Pull)...)
	if len(quoted) > 0 {
		content := text.Held(strings.Join(quoted, "\n"))
		request.Inputs = append(request.Inputs, intake.Input{Name: run.RepliesInput, Content: content})
	}
}
