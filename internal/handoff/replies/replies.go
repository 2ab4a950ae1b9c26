// Package replies works out what people's replies to a posted review mean for the next one.
package replies

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

const (
	maxText, maxBody = 300, 4000
	// maxShown bounds the replies that decide nothing, since anybody can write any number of them.
	maxShown = 100
)

// Reader reads the replies on one pull request.
type Reader struct {
	// Review is what synod's review there knew.
	Review *analysis.Previous
	// Author has opened the pull request. Under CI, it must not change how it is judged.
	Author string
	CI     bool
}

// Heard is a reply together with its comment.
type Heard struct {
	handoff.ReviewReply
	Said handoff.Comment
}

// Read lists the replies in the threads of synod's findings, and the other comments that name one finding by its id.
func (r Reader) Read(threads []handoff.Thread) []Heard {
	var heard []Heard
	for _, thread := range threads {
		for _, comment := range thread.Comments {
			if reply, isReply := r.read(thread, comment); isReply {
				heard = append(heard, reply)
			}
		}
	}
	slices.SortStableFunc(heard, func(a, b Heard) int { return a.Said.At.Compare(b.Said.At) })
	for i, later := range heard {
		if later.Said.CanWrite && asksForFix(ownWords(later.Said.Body)) {
			takeBack(heard[:i], later)
		}
	}
	return bounded(heard)
}

func (r Reader) read(thread handoff.Thread, comment handoff.Comment) (heard Heard, isReply bool) {
	if comment.BySynod || comment.Bot {
		return heard, false
	}
	words := ownWords(comment.Body)
	finding, isReply := r.finding(thread.Finding)
	if thread.Finding == "" {
		finding, isReply = r.named(words)
	}
	if !isReply {
		return heard, false
	}
	words = withoutID(words, finding.ID)
	reply := handoff.ReviewReply{
		Comment: comment.ID, Finding: finding.ID, Title: finding.Title, Author: comment.Author,
		Kind: handoff.ReplyOther, Text: text.Clip(words, maxText),
	}
	switch {
	case saysWontFix(words):
		reply.Kind, reply.Why = r.weigh(comment)
	case saysFixed(words):
		reply.Kind = handoff.ReplySaysFixed
	}
	comment.Body = text.Clip(comment.Body, maxBody)
	return Heard{reply, comment}, true
}

func (r Reader) weigh(wontFix handoff.Comment) (kind handoff.ReplyKind, why string) {
	switch {
	case wontFix.AccessUnknown:
		return handoff.ReplyDeclines, "the forge does not tell this login whether they have write access"
	case !wontFix.CanWrite:
		return handoff.ReplyDeclines, "they have no write access"
	case r.CI && strings.EqualFold(wontFix.Author, r.Author):
		return handoff.ReplyDeclines, "under --ci the pull request's own author dismisses nothing"
	default:
		return handoff.ReplyDismisses, ""
	}
}

func (r Reader) finding(id string) (analysis.Earlier, bool) {
	i := slices.IndexFunc(r.Review.Findings, func(e analysis.Earlier) bool { return e.ID == id })
	if i < 0 {
		return analysis.Earlier{}, false
	}
	return r.Review.Findings[i], true
}

var word = regexp.MustCompile(`\w+`)

// named is the one finding whose id is among the words. A finding in the review's body has no thread of its own.
func (r Reader) named(words string) (analysis.Earlier, bool) {
	ids := slices.DeleteFunc(word.FindAllString(words, -1), func(id string) bool {
		_, known := r.finding(id)
		return !known
	})
	if len(slices.Compact(ids)) != 1 {
		return analysis.Earlier{}, false
	}
	return r.finding(ids[0])
}

// withoutID turns "ID: won't fix" and "won't fix ID" into what the same reply would be in the finding's thread.
func withoutID(words, id string) string {
	mention := regexp.MustCompile(" ?`?\\b" + regexp.QuoteMeta(id) + "\\b`?")
	return strings.TrimLeft(mention.ReplaceAllString(words, ""), " :,-")
}

func takeBack(earlier []Heard, later Heard) {
	for i, h := range earlier {
		if h.Finding == later.Finding && h.Kind == handoff.ReplyDismisses {
			earlier[i].Kind, earlier[i].Why = handoff.ReplyDeclines, later.Author+" has asked for a fix since"
		}
	}
}

// bounded keeps every dismissal, and the latest of the rest.
func bounded(heard []Heard) []Heard {
	var kept []Heard
	for _, h := range slices.Backward(heard) {
		if len(kept) < maxShown || h.Kind == handoff.ReplyDismisses {
			kept = append(kept, h)
		}
	}
	slices.Reverse(kept)
	return kept
}

// Dismissed adds the new dismissals to those that the review remembers. A reply keeps the finding as it was when synod
// first read it. Otherwise it would go on to cover whatever the code, and the finding with that id, become.
func (r Reader) Dismissed(heard []Heard) []analysis.ReplyDismissal {
	dismissed := slices.Clone(r.Review.Dismissed)
	for _, h := range heard {
		if h.Kind != handoff.ReplyDismisses {
			continue
		}
		reason := fmt.Sprintf("%s replied: %s", h.Author, h.Text)
		i := slices.IndexFunc(dismissed, func(d analysis.ReplyDismissal) bool {
			return d.Comment == h.Comment && d.ID == h.Finding
		})
		if i >= 0 {
			dismissed[i].Reason = reason
			continue
		}
		f, _ := r.finding(h.Finding)
		dismissed = append(dismissed, analysis.ReplyDismissal{Comment: h.Comment, Dismissal: analysis.Dismissal{
			ID: f.ID, Title: f.Title, Detail: f.Detail, Reason: reason, Severity: f.Severity, Evidence: run.Anchors(f.Evidence),
		}})
	}
	return dismissed
}

// Notes say what synod has made of the latest reply of each kind to each finding.
func Notes(pull *handoff.Pull) []string {
	var notes []string
	for _, reply := range pull.Replies {
		last, _ := pull.LastReply(reply.Finding, reply.Kind)
		if reply == last && reply.Kind != handoff.ReplyOther {
			notes = append(notes, note(reply))
		}
	}
	return notes
}

func note(r handoff.ReviewReply) string {
	finding := fmt.Sprintf("finding %s (%s)", r.Finding, text.Line(r.Title))
	switch r.Kind {
	case handoff.ReplyDismisses:
		return fmt.Sprintf("%s (write access) has dismissed %s until its code changes: %s", r.Author, finding, r.Text)
	case handoff.ReplyDeclines:
		return fmt.Sprintf("The reply of %s does not dismiss %s, since %s: %s", r.Author, finding, r.Why, r.Text)
	default:
		return fmt.Sprintf("%s says that %s is fixed. That counts only if a review finds the fix.", r.Author, finding)
	}
}

// Declined reports whether the last word of those with write access in a thread is a "won't fix".
func Declined(thread handoff.Thread) bool {
	for _, comment := range slices.Backward(thread.Comments) {
		if comment.CanWrite && !comment.BySynod {
			return saysWontFix(ownWords(comment.Body))
		}
	}
	return false
}
