package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// WithReplies has a review say what has come of the replies to each finding: in its comment and, since a thread may be
// folded away, in the body.
func WithReplies(review forge.Review, r *record.Record, pull *handoff.Pull) forge.Review {
	review.Comments = slices.Clone(review.Comments)
	var lines []string
	add := func(id, title, outcome string) {
		if outcome != "" {
			lines = append(lines, fmt.Sprintf("- %s %s: %s", code(id), inline(title), outcome))
			review.Comments = prefaced(review.Comments, id, title, outcome)
		}
	}
	for _, f := range r.Findings {
		add(f.ID, f.Title, outcomeOfReplies(f, r.Snapshot.Commit, pull))
	}
	for _, e := range r.Earlier {
		reason, isDismissed := strings.CutPrefix(e.Reason, "dismissed: ")
		if isDismissed && e.Trend == "" {
			add(e.ID, e.Title, dismissedByReply(reason, pull))
		}
	}
	if len(lines) > 0 {
		review.Body = clip(review.Body+"\n\n**Replies**\n\n"+strings.Join(lines, "\n"), forge.MaxBody)
	}
	return review
}

func outcomeOfReplies(f analysis.Finding, commit string, pull *handoff.Pull) string {
	if f.Status == run.Dismissed {
		return dismissedByReply(f.Reason, pull)
	}
	if !f.Status.Stands() {
		return ""
	}
	var said []string
	if reply, found := pull.LastReply(f.ID, handoff.ReplySaysFixed); found {
		outcome := "**Not shown to be fixed.** %s replied that it is fixed, but the review of %s could not settle that."
		if f.Status == run.Confirmed {
			outcome = "**It still stands.** %s replied that it is fixed, but the review of %s has confirmed it."
		}
		said = append(said, fmt.Sprintf(outcome, inline(reply.Author), code(short(commit))))
	}
	if reply, found := pull.LastReply(f.ID, handoff.ReplyDeclines); found {
		said = append(said, inline(fmt.Sprintf("The reply of %s does not dismiss it, since %s.", reply.Author, reply.Why)))
	}
	if reply, found := pull.LastReply(f.ID, handoff.ReplyDismisses); found {
		said = append(said, inline(fmt.Sprintf("It or its code has changed since %s dismissed it.", reply.Author)))
	}
	return strings.Join(said, " ")
}

// dismissedByReply is empty for a dismissal from the project's file.
func dismissedByReply(reason string, pull *handoff.Pull) string {
	if !slices.ContainsFunc(pull.Dismissals(), func(d analysis.Dismissal) bool { return d.Reason == reason }) {
		return ""
	}
	return "**Dismissed**, since " + inline(reason)
}

// prefaced puts a text before a finding's comment, since a suggestion has to come last.
func prefaced(comments []forge.Comment, id, title, preface string) []forge.Comment {
	i := slices.IndexFunc(comments, func(c forge.Comment) bool { return c.Finding == id })
	if i < 0 {
		return append(comments, forge.Comment{Finding: id, Body: preface + "\n\n**Now dismissed:** " + inline(title)})
	}
	comments[i].Body = preface + "\n\n" + comments[i].Body
	if comments[i].Suggestion != nil {
		suggestion := *comments[i].Suggestion
		suggestion.Body = preface + "\n\n" + suggestion.Body
		comments[i].Suggestion = &suggestion
	}
	return comments
}
