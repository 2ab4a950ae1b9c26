package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// Awaiting says what a run that needs a person is waiting for, as words that can follow "is".
func Awaiting(r *record.Record) string {
	if r.WaitingFor == "" {
		return string(r.State)
	}
	return "waiting for " + awaitedBy(r)
}

// EventLine is an event of a followed pull request, with its time.
func EventLine(event follow.Event) string {
	return event.At.Local().Format("2 Jan 15:04") + "  " + event.Text
}

func (d *document) following(f *follow.Record) {
	d.section("What has happened", bullets(f.Events, func(event follow.Event) string {
		if event.ForUser {
			return "**For you:** " + inline(EventLine(event))
		}
		return inline(EventLine(event))
	}))
	d.section("Comments from people without write access", bullets(f.Others, func(other follow.Other) string {
		return fmt.Sprintf("**%s** %s %s", inline(other.Author+":"), inline(other.Text), inline(other.URL))
	}))
}

// RefutingReply answers a comment with the votes that have refuted it.
func RefutingReply(vote *record.Record, key string) string {
	d := document{medium: onForge}
	d.add(fmt.Sprintf("synod's agents have checked this against %s, and made no change. "+
		"If they have missed something, reply here.", short(vote.Snapshot.Commit)))
	d.backing(vote, key, run.Refute)
	return clip(d.String(), forge.MaxBody)
}

// FixedReply answers a comment with the commit that meets it, and with what the vote had found.
func FixedReply(vote, revision *record.Record, comment follow.Comment) string {
	d := document{medium: onForge}
	d.add(RevisionReply(revision, criterionOfClaim(revision, comment.Answers), true))
	d.add("Before that, synod's agents had confirmed it in " + short(vote.Snapshot.Commit) + ":")
	d.backing(vote, comment.Key, run.Confirm)
	return clip(d.String(), forge.MaxBody)
}

// MeetsClaim reports whether a revision's verifiers have found the comment with that id met.
func MeetsClaim(revision *record.Record, comment string) bool {
	id := criterionOfClaim(revision, comment)
	return slices.ContainsFunc(revision.Criteria, func(c build.Criterion) bool { return c.ID == id && isSatisfied(c) })
}

func criterionOfClaim(revision *record.Record, comment string) string {
	for _, claim := range revision.Handoff.Revision.Claims {
		if claim.Comment == comment {
			return claim.Criterion
		}
	}
	return ""
}

// backing shows the first seat's reason, since the others say much the same, and each quote of the code once.
func (d *document) backing(vote *record.Record, key string, verdict run.Verdict) {
	i := slices.IndexFunc(vote.Findings, func(f analysis.Finding) bool { return f.ID == key })
	if i < 0 {
		return
	}
	var quoted []run.Citation
	for n, ballot := range follow.Backing(vote.Findings[i], verdict) {
		if n == 0 {
			d.add(prose(strings.TrimSpace(ballot.Reason)))
		}
		for _, quote := range ballot.Evidence {
			if quote.InCode() && !slices.Contains(quoted, quote.Citation) {
				quoted = append(quoted, quote.Citation)
				d.quotes([]run.Evidence{quote})
			}
		}
	}
}
