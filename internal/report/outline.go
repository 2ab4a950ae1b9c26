package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// This file holds the words and the order that the formats share.

// chapter is a run of findings under one heading.
type chapter struct {
	Title, Meaning string
	// Brief chapters hold what no longer stands, or is set aside.
	Brief    bool
	Aside    bool
	Findings []analysis.Finding
}

var meanings = map[run.FindingStatus]string{
	run.Confirmed:  "Two or more agents stand behind each, with quotes, and none refutes it.",
	run.Contested:  "There is evidence on both sides. You decide.",
	run.Unverified: "No second agent backed or refuted these with a quote.",
	run.Refuted:    "Raised, and shown with quotes not to hold.",
	run.Dismissed:  "The project has dismissed these, and their code has not changed since.",
	run.Ungrounded: "None of their quotes could be found, so nobody voted on them.",
}

func chapters(r *record.Record) []chapter {
	var all []chapter
	for _, f := range r.Findings {
		c := chapter{Title: capital(string(f.Status)), Meaning: meanings[f.Status], Brief: !f.Status.Stands()}
		switch {
		case f.Aside != "":
			c = asideChapters[f.Aside]
			c.Brief, c.Aside = true, true
		case f.Proven() && f.Status.Stands():
			c = provenChapter
		case f.Reproduced():
			c = chapter{Title: "Reproduced", Meaning: "synod ran each one's command in a sandbox, and saw it fail."}
		case f.Group != "" && f.Status.Stands():
			c.Title += ": " + f.Group
		}
		if len(all) == 0 || all[len(all)-1].Title != c.Title {
			all = append(all, c)
		}
		all[len(all)-1].Findings = append(all[len(all)-1].Findings, f)
	}
	return all
}

func capital(s string) string {
	first, size := utf8.DecodeRuneInString(s)
	if first == utf8.RuneError {
		return s
	}
	return string(unicode.ToUpper(first)) + s[size:]
}

func short(commit string) string { return commit[:min(len(commit), 10)] }

var awaited = map[run.WaitReason]string{
	run.ForAnswer:   "an answer",
	run.ForLogin:    "a login",
	run.ForLimit:    "a usage limit to end",
	run.ForApproval: "approval",
	run.ForConflict: "a conflict to be resolved",
	run.ForSetup:    "a set-up problem to be fixed",
	run.ForBudget:   "more budget",
	run.ForPull:     "news on the pull request",
	run.ForOwnRun:   "a run that needs you",
	run.ForCaller:   "the calling agent",
	run.ForRun:      "another run to end",
}

// awaitedBy tells congestion from a usage limit, unless some seat waits for a real one.
func awaitedBy(r *record.Record) string {
	waitsFor := func(cause run.Congestion) bool {
		return slices.ContainsFunc(r.Waits, func(w control.Wait) bool {
			return w.For == run.ForLimit && w.Cause == cause
		})
	}
	switch {
	case r.WaitingFor != run.ForLimit, waitsFor(""):
	case waitsFor(run.RateLimit):
		return "a rate limit to end"
	case waitsFor(run.Overload):
		return "a provider to recover"
	}
	return awaited[r.WaitingFor]
}

// Headline says in a line how the run stands.
func Headline(r *record.Record) string {
	line := string(r.State)
	switch {
	case r.WaitingFor != "":
		line += " for " + awaitedBy(r)
	case r.State == run.Running:
		line += " (" + string(r.Phase) + ")"
	case r.Failure != "":
		line += ": " + r.Failure
	}
	builds := r.Plan != nil || len(r.Criteria) > 0 || r.RunType().ChecksOnly()
	switch {
	case r.Following != nil:
		line += fmt.Sprintf(" · pull request %d is %s", r.Following.Number, r.Following.Status)
	case builds:
		line += buildHeadline(r)
	case len(r.Findings) > 0 || r.State.Settled():
		line += " · " + r.Tally() + provenCount(r)
	}
	if open := stillOpen(r); open > 0 && len(r.Findings) == 0 { // or it would read as clean
		line += fmt.Sprintf(" · %d still open from before", open)
	}
	if r.Gate != "" {
		line += " · gate " + string(r.Gate)
	}
	return line
}

// stillOpen counts the findings of earlier reviews that are open, and not among the run's own.
func stillOpen(r *record.Record) int {
	return len(without(r.Earlier, func(e analysis.Earlier) bool { return !e.Open() }))
}

func subject(r *record.Record) string {
	what := "Commit " + short(r.Snapshot.Commit)
	switch {
	case r.Snapshot.At == r.Snapshot.Commit:
	case r.Snapshot.At != "":
		what += " (" + r.Snapshot.At + ")"
	case r.Snapshot.Staged:
		what = "What is staged"
	case r.Snapshot.Commit != r.Snapshot.Head:
		what = "The working tree"
	}
	if r.Snapshot.At == "" && r.Repository.Branch != "" {
		what += " on " + r.Repository.Branch
	}
	if r.Change != nil {
		what += fmt.Sprintf(" against %s: %s", r.Change.BaseName, size(r.Change.Files))
	}
	if len(r.Scope) > 0 {
		what += ", within " + strings.Join(r.Scope, ", ")
	}
	if r.Change != nil && r.Change.Since != nil && len(r.Change.Since.Files) > 0 {
		what += fmt.Sprintf(". The agents got what is new after run %s: %s", r.Change.Since.Run, size(r.Change.Since.Files))
	}
	return what + "."
}

func size(files []run.ChangedFile) string {
	added, deleted := 0, 0
	for _, file := range files {
		added += file.Added
		deleted += file.Deleted
	}
	return fmt.Sprintf("%s, +%d −%d", text.Count(len(files), "file"), added, deleted)
}

// trends compares the run with the review before it.
func trends(r *record.Record) string {
	if r.PreviousRun == "" || !r.State.Settled() {
		return ""
	}
	count := map[analysis.Trend]int{}
	for _, f := range r.Findings {
		count[f.Trend]++
	}
	for _, e := range carried(r) {
		count[e.Trend]++
	}
	changed := ""
	if count[analysis.TrendChanged] > 0 {
		changed = fmt.Sprintf(" %d changed,", count[analysis.TrendChanged])
	}
	return fmt.Sprintf("Since run %s: %d new, %d still open,%s %d fixed, %d reopened.",
		r.PreviousRun, count[analysis.TrendNew], count[analysis.TrendOpen], changed,
		count[analysis.TrendFixed], count[analysis.TrendReopened])
}

// carried lists the earlier findings that this run found fixed or left open.
func carried(r *record.Record) []analysis.Earlier {
	return slices.DeleteFunc(slices.Clone(r.Earlier), func(e analysis.Earlier) bool {
		return e.Trend == "" || e.Since != r.ID
	})
}

func raisers(f analysis.Finding) string {
	if len(f.RaisedBy) == 0 && f.Trend == "" && f.KeptFrom == "" && len(f.Evidence) == 0 {
		return "a comment"
	}
	if len(f.RaisedBy) == 0 {
		return run.EarlierReview
	}
	return strings.Join(f.RaisedBy, ", ")
}

func trendWord(trend analysis.Trend) string {
	if trend == analysis.TrendOpen {
		return "still open"
	}
	return string(trend)
}

func place(e run.Evidence) string {
	switch {
	case !e.Checked:
		return e.Path + " (not found)"
	case e.Source == run.InBase:
		return fmt.Sprintf("%s:%d (deleted)", e.Path, e.Line)
	default:
		return fmt.Sprintf("%s:%d", e.Path, e.Line)
	}
}

func voteWord(v analysis.Vote) string {
	word := string(v.Verdict)
	if v.Basis != "" {
		word += " as " + string(v.Basis)
	}
	if v.Counted || v.Verdict == run.Unsure {
		return word
	}
	return word + ", not counted"
}

func receiptLine(r *run.Receipt) string {
	switch {
	case r.Reproduced:
		return fmt.Sprintf("Reproduced: exit code %d on %s", r.ExitCode, short(r.Commit))
	case r.Tests != nil && r.Tests.Outcome == run.TestsInconclusive:
		return "Inconclusive, because " + cmp.Or(r.Tests.Reason, "no test ran and failed")
	case r.TimedOut:
		return "Not reproduced: it timed out"
	case r.ExitCode == 0:
		return "Not reproduced: it passed on " + short(r.Commit)
	default:
		return fmt.Sprintf("Not reproduced: it could not run (exit code %d)", r.ExitCode)
	}
}

// Elapsed rounds a length of time for reading.
func Elapsed(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}
