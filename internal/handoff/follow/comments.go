package follow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/replies"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// CommentStatus is how far a comment has come.
type CommentStatus string

// The statuses of a comment. One that is Fixed or Refuted waits for its reply.
const (
	New        CommentStatus = "new"
	Confirmed  CommentStatus = "confirmed"
	Refuted    CommentStatus = "refuted"
	Fixed      CommentStatus = "fixed"
	Answered   CommentStatus = "answered"
	LeftToUser CommentStatus = "left"
)

// Comment stands for all that people with write access have said in one thread since synod last replied there.
type Comment struct {
	// Key changes with its words. It is also the id of its finding in a vote.
	Key    string `json:"key"`
	Author string `json:"author"`
	// Answers is the id of the post to which a reply goes.
	Answers string `json:"answers"`
	// URL is the thread's address.
	URL    string        `json:"url,omitempty"`
	Status CommentStatus `json:"status"`
	// Again means that synod has replied in the thread before.
	Again bool `json:"again,omitempty"`
	// Vote is the run that has voted on it, and Revision the one that has fixed it.
	Vote     string `json:"vote,omitempty"`
	Revision string `json:"revision,omitempty"`
}

func (c Comment) String() string {
	return strings.TrimSuffix("comment by "+c.Author+" at "+c.URL, " at ")
}

// Claim is a Comment with its words.
type Claim struct {
	Comment
	Thread string `json:"thread"`
	Title  string `json:"title"`
	// Text is the thread, and Request only its posts that have no answer yet.
	Text    string `json:"text"`
	Request string `json:"request"`
}

// Other is a comment by somebody who has no write access.
type Other struct {
	Author string    `json:"author"`
	URL    string    `json:"url,omitempty"`
	At     time.Time `json:"at"`
	Text   string    `json:"text"`
}

const (
	maxPost  = 8000
	maxClaim = 4 * maxPost
	maxTitle = 100
	maxOther = 500
)

// ClaimIn finds the claim in a thread. No word of somebody without write access is part of it.
func ClaimIn(thread handoff.Thread) (Claim, bool) {
	open := slices.DeleteFunc(thread.Unanswered(), func(post handoff.Comment) bool {
		return !post.CanWrite || strings.TrimSpace(post.Body) == ""
	})
	if thread.Resolved || len(open) == 0 || replies.Declined(thread) {
		return Claim{}, false
	}
	last := open[len(open)-1]
	claim := Claim{
		Comment: Comment{Author: last.Author, Answers: last.ID, URL: thread.URL, Status: New},
		Thread:  thread.ID, Title: last.Author + ": " + text.Clip(text.Line(last.Body), maxTitle),
	}
	words := []string{thread.ID}
	var requests []string
	for _, post := range open {
		words = append(words, post.ID, post.Body)
		requests = append(requests, post.Body)
	}
	claim.Request = text.Clip(strings.Join(requests, "\n\n"), maxClaim)
	claim.Key = run.ShortDigest(words...)
	claim.Again = slices.ContainsFunc(thread.Comments, func(post handoff.Comment) bool { return post.Answers != "" })
	claim.Text = transcript(thread)
	return claim, true
}

// transcript drops the oldest posts of a long thread. Each line is set off, so that no post can pass for another.
func transcript(thread handoff.Thread) string {
	quoted := strings.NewReplacer("\r\n", "\n> ", "\r", "\n> ", "\n", "\n> ")
	var posts string
	for _, post := range slices.Backward(thread.Comments) {
		author := post.Author
		if post.BySynod {
			author = "synod"
		}
		if (post.CanWrite || post.BySynod) && len(posts) < maxClaim {
			body := quoted.Replace(text.Clip(strings.TrimSpace(post.Body), maxPost))
			posts = fmt.Sprintf("\n\n%s wrote:\n> %s", author, body) + posts
		}
	}
	switch {
	case thread.Line > 0:
		return fmt.Sprintf("A thread on %s, line %d.%s", thread.Path, thread.Line, posts)
	case thread.Path != "":
		return fmt.Sprintf("A thread on %s.%s", thread.Path, posts)
	default:
		return "A thread on the pull request as a whole." + posts
	}
}

// OthersIn lists the latest comments of people without write access, the oldest first.
func OthersIn(threads []handoff.Thread) []Other {
	var others []Other
	for _, thread := range threads {
		for _, post := range thread.Comments {
			if !post.CanWrite && !post.BySynod {
				others = append(others, Other{post.Author, thread.URL, post.At, text.Clip(post.Body, maxOther)})
			}
		}
	}
	slices.SortStableFunc(others, func(a, b Other) int { return a.At.Compare(b.At) })
	return others[max(len(others)-MaxOthers, 0):]
}

// Statement is the claim as it is put to the vote.
func (c Claim) Statement() run.Statement {
	return run.Statement{ID: c.Key, Title: c.Title, Detail: c.Text, Severity: run.Medium}
}

// Verdict reads the vote on a comment. Both a fix and a public contradiction take two seats that quote the code, and
// none against them. Anything less, and a comment that is true in part, is for the user to settle.
func Verdict(key string, findings []analysis.Finding) CommentStatus {
	i := slices.IndexFunc(findings, func(f analysis.Finding) bool { return f.ID == key })
	corrects := func(f analysis.Finding) bool { return f.Corrects == key && f.Status.Stands() }
	corrected := slices.ContainsFunc(findings, corrects)
	switch {
	case i < 0, corrected:
		return LeftToUser
	case findings[i].Status == run.Confirmed && len(Backing(findings[i], run.Confirm)) >= 2:
		return Confirmed
	case findings[i].Status == run.Refuted && len(Backing(findings[i], run.Refute)) >= 2 && !anyConfirms(findings[i]):
		return Refuted
	default:
		return LeftToUser
	}
}

// Backing lists the seats' last votes that have the verdict and a quote of the code. A refutation that grants the
// claim, as old or as harmless, is none of them: that is a judgement, and no answer to a reviewer.
func Backing(finding analysis.Finding, verdict run.Verdict) []analysis.Vote {
	return slices.DeleteFunc(lastVotes(finding), func(vote analysis.Vote) bool {
		contradicts := cmp.Or(vote.Basis, run.BasisFalse) == run.BasisFalse || vote.Basis == run.BasisIntended
		quotesCode := slices.ContainsFunc(vote.Evidence, run.Evidence.InCode)
		return vote.Verdict != verdict || !quotesCode || verdict == run.Refute && !contradicts
	})
}

func anyConfirms(finding analysis.Finding) bool {
	return slices.ContainsFunc(lastVotes(finding), func(vote analysis.Vote) bool { return vote.Verdict == run.Confirm })
}

func lastVotes(finding analysis.Finding) []analysis.Vote {
	var votes []analysis.Vote
	for _, vote := range finding.Votes {
		if vote.Counted {
			votes = slices.DeleteFunc(votes, func(earlier analysis.Vote) bool { return earlier.Worker == vote.Worker })
			votes = append(votes, vote)
		}
	}
	return votes
}

// observeComments forgets a comment that has been answered, resolved, edited or deleted.
func (s *State) observeComments(open []Comment) {
	open = slices.Clone(open)
	for i := range open {
		if known, found := s.comment(open[i].Key); found {
			open[i] = *known
		}
	}
	s.Comments = open
}

func (s *State) comment(key string) (*Comment, bool) {
	i := slices.IndexFunc(s.Comments, func(c Comment) bool { return c.Key == key })
	if i < 0 {
		return nil, false
	}
	return &s.Comments[i], true
}

// commentsThatAre lists at most as many as one run is given.
func (s *State) commentsThatAre(statuses ...CommentStatus) []Comment {
	const perRun = 20
	comments := slices.DeleteFunc(slices.Clone(s.Comments), func(c Comment) bool {
		return !slices.Contains(statuses, c.Status)
	})
	return comments[:min(len(comments), perRun)]
}

func (s *State) leaveComment(comment *Comment, now time.Time, why string) {
	comment.Status = LeftToUser
	s.Alert(now, "The %s is left to you: %s.", comment, why)
}

// Replied notes that a comment has its reply. refusal is why the forge would not take that, if so.
func (s *State) Replied(key, refusal string, now time.Time) {
	comment, known := s.comment(key)
	switch {
	case !known:
	case refusal != "":
		s.leaveComment(comment, now, fmt.Sprintf("it is %s, but synod could not say so there (%s)", comment.Status, refusal))
	default:
		s.Tell(now, "The %s is answered in its thread, as %s by run %s.",
			comment, comment.Status, cmp.Or(comment.Revision, comment.Vote))
		comment.Status = Answered
	}
}
