package handoff

import (
	"slices"

	"github.com/synod/synod/internal/analysis"
)

// ReplyKind is what a reply to a finding amounts to.
type ReplyKind string

// The kinds of replies.
const (
	// ReplyDismisses is a "won't fix" that counts, and ReplyDeclines one that does not.
	ReplyDismisses ReplyKind = "dismisses"
	ReplyDeclines  ReplyKind = "declines"
	ReplySaysFixed ReplyKind = "fixed"
	ReplyOther     ReplyKind = "other"
)

// ReviewReply is what a person has said on a pull request about a finding of synod's review.
type ReviewReply struct {
	// Comment is its id on the forge.
	Comment string    `json:"comment"`
	Finding string    `json:"finding"`
	Title   string    `json:"title"`
	Author  string    `json:"author"`
	Kind    ReplyKind `json:"kind"`
	// Text is the start of its author's own words.
	Text string `json:"text"`
	// Why says why a "won't fix" does not count.
	Why string `json:"why,omitempty"`
}

// LastReply returns the latest reply of a kind to a finding. The pull request may be nil.
func (p *Pull) LastReply(finding string, kind ReplyKind) (ReviewReply, bool) {
	if p == nil {
		return ReviewReply{}, false
	}
	for _, reply := range slices.Backward(p.Replies) {
		if reply.Finding == finding && reply.Kind == kind {
			return reply, true
		}
	}
	return ReviewReply{}, false
}

// Dismissals lists those whose reply still stands. The pull request may be nil.
func (p *Pull) Dismissals() []analysis.Dismissal {
	if p == nil {
		return nil
	}
	var standing []analysis.Dismissal
	for _, d := range p.Dismissed {
		makesIt := func(r ReviewReply) bool {
			return r.Kind == ReplyDismisses && r.Comment == d.Comment && r.Finding == d.ID
		}
		if slices.ContainsFunc(p.Replies, makesIt) {
			standing = append(standing, d.Dismissal)
		}
	}
	return standing
}
