package recorder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/text"
)

// notes say what is missing from a result or qualifies it, the weightiest first.
func (t *Texts) notes(r *record.Record) []string {
	var notes []string
	for _, wait := range t.Progress.Waits {
		notes = text.Union(notes, t.waitNote(wait))
	}
	notes = slices.Concat(notes, t.verdictNotes(r), t.supervisionNotes(r))
	for _, substitute := range t.Progress.StandIns {
		seat, _ := t.Spec.Seats.Named(substitute.Name)
		notes = append(notes, fmt.Sprintf("The seat %s began as %s, and went on as %s.", seat.Name, seat.Written(), substitute.Written()))
	}
	for _, gap := range t.Progress.Gaps {
		notes = append(notes, gapNote(gap, r))
	}
	notes = slices.Concat(notes, t.Progress.Remarks, coverageNotes(r), commandNotes(r), t.dependencyNotes(r), t.Spec.Notes)
	notes = append(notes, t.encodingNotes()...)
	for i, d := range r.Dispatches {
		notes = text.Union(notes, t.maskedNotes(d))
		if d.Kind == run.KindExecute {
			notes = text.Union(notes, t.uncommittedNotes(d, r.Dispatches[i+1:]))
		} else if len(d.Untracked) > 0 {
			notes = append(notes, fmt.Sprintf("%s left new files in its checkout, which were removed: %s.", d.Worker, paths(d.Untracked)))
		}
	}
	for _, b := range t.builds {
		notes = append(notes, hookNotes(b)...)
		if b.Purpose == build.OfBaseline && b.Reason != "" {
			notes = append(notes, fmt.Sprintf("No check could run: %s.%s", b.Reason, t.logTail(b.Log)))
		}
	}
	for _, q := range run.OpenQuestions(r.Questions) {
		if t.Spec.Policy.Unattended {
			notes = append(notes, fmt.Sprintf("Nobody could answer %q, so the work rests on what %s assumed.", text.Line(q.Text), strings.Join(q.AskedBy, " and ")))
		}
	}
	for _, c := range r.Checkpoints {
		if c.Status == run.CheckpointMissing {
			notes = append(notes, fmt.Sprintf("The checkpoint %s is missing: it could not be written.", strings.TrimSpace(string(c.Phase)+" "+c.Worker)))
		}
	}
	if len(r.External) > 0 {
		notes = append(notes, fmt.Sprintf("External changes: %s changed in your checkout during the run, which saw the earlier state.", paths(r.External)))
	}
	return notes
}

func paths(names []string) string { return text.Capped(names, maxNamedPaths) }

func (t *Texts) waitNote(wait control.Wait) []string {
	subject := "The run"
	if wait.Stage != "" {
		subject = "Stage " + wait.Stage
	}
	switch wait.For {
	case run.ForLimit:
		return []string{fmt.Sprintf("%s %s. `synod resume %s --without %[1]s` does not wait.",
			wait.Worker, LimitWait(wait), t.Spec.ID)}
	case run.ForLogin:
		how := "Log it in"
		seat, _ := slices.Concat(t.Progress.StandIns, t.Spec.Seats).Named(wait.Worker)
		if adapter, err := provider.Of(t.Spec, seat); err == nil && adapter.Login() != "" {
			how = "Run `" + adapter.Login() + "`"
		}
		return []string{fmt.Sprintf("%s is not logged in. %s, then `synod resume %s`; add `--without %[1]s` to go on without it.", wait.Worker, how, t.Spec.ID)}
	case run.ForBudget:
		return []string{fmt.Sprintf("No call starts, since %s. `synod resume %s` takes a new total as --budget-usd or --budget-tokens, and accepts unknown usage.",
			wait.Detail, t.Spec.ID)}
	case run.ForSetup:
		return []string{fmt.Sprintf("%s cannot go on: %s.%s Mend it, then `synod resume %s`; this costs no attempt.",
			subject, wait.Detail, t.logTail(wait.Log), t.Spec.ID)}
	case run.ForConflict:
		return []string{fmt.Sprintf("%s has a merge conflict in %s. Remove the markers in %s (`synod open %s`), then `synod resume %[4]s`.",
			subject, wait.Detail, wait.Dir, t.Spec.ID)}
	case run.ForEdits:
		return []string{fmt.Sprintf("%s is yours, in %s. `synod resume %s` takes in your edits.", subject, wait.Dir, t.Spec.ID)}
	default:
		return nil
	}
}

// LimitWait says why a seat waits for its provider, and until when. The seat's name goes before it.
func LimitWait(wait control.Wait) string {
	soon := wait.Until.Local().Format("15:04:05 MST")
	switch wait.Cause {
	case run.Overload:
		return "is waiting because its provider is overloaded or unreachable, and tries again at " + soon
	case run.RateLimit:
		return "is waiting because of a rate limit, and tries again at " + soon
	default:
		return "has reached a usage limit, and goes on at " + Clock(wait.Until)
	}
}

func (t *Texts) logTail(log string) string {
	if log == "" {
		return ""
	}
	return fmt.Sprintf(" Its output, in %s, ends: %q.", t.Folder.Path(log), text.Line(proc.Tail(t.Folder.Path(log), 400)))
}

func gapNote(gap state.Gap, r *record.Record) string {
	if gap.Blind {
		return blindNote(gap, r)
	}
	cause := "it had been left out earlier"
	if i := slices.IndexFunc(r.Dispatches, func(d record.Dispatch) bool { return d.CallKey == gap.Call && d.Error != nil }); i >= 0 {
		d := r.Dispatches[i]
		if cause = fmt.Sprintf("%s: %s", d.Error.Code, text.Clip(text.Line(d.Error.Message), 400)); d.Patch != "" {
			cause += "; its answer was set aside, and its patch is " + d.Patch
		}
	}
	switch gap.Call.Kind {
	case run.KindGroup:
		return fmt.Sprintf("The grouping by %s is missing (%s). Findings were grouped by place and words instead.", gap.Call.Worker, cause)
	case run.KindReport:
		return fmt.Sprintf("The summary by the report writer, %s, is missing (%s).", gap.Call.Worker, cause)
	case run.KindReverify:
		return fmt.Sprintf("The votes of %s on %s in round %d are missing (%s).", gap.Call.Worker, text.Count(len(gap.Missed), "finding"), gap.Call.Round, cause)
	default:
		return fmt.Sprintf("The %s by %s is missing (%s).", run.CallKey{Kind: gap.Call.Kind, Stage: gap.Call.Stage}.Label(), gap.Call.Worker, cause)
	}
}

func coverageNotes(r *record.Record) []string {
	notes := omissionNotes("Not in the snapshot", r.Snapshot.Omitted)
	if r.Change == nil {
		return notes
	}
	var read, unread []string
	for _, file := range r.Change.Files {
		if file.Overflow && len(file.ReadBy) > 0 {
			read = append(read, file.Path)
		} else if file.Overflow {
			unread = append(unread, file.Path)
		}
	}
	if overflow := len(read) + len(unread); overflow > 0 {
		notes = append(notes, fmt.Sprintf("The diff is too large for one prompt. The prompts held %s; the agents were given a file with the other %d.",
			text.Count(len(r.Change.Files)-overflow, "file"), overflow))
	}
	if len(read) > 0 {
		notes = append(notes, fmt.Sprintf("Covered by the agents' own account only: %s.", paths(read)))
	}
	if len(unread) > 0 && len(r.Dispatches) > 0 {
		notes = append(notes, fmt.Sprintf("Not covered, as no agent says that it read them: %s. Review them with --path.", paths(unread)))
	}
	return append(notes, omissionNotes("Not reviewed", notReviewed(r))...)
}

// notReviewed names each file once, with the fuller reason, and none that the notes on the snapshot have named.
func notReviewed(r *record.Record) []run.Omission {
	unreadable := map[string]bool{}
	for _, o := range r.Change.Unreadable {
		unreadable[o.Path] = true
	}
	excused := slices.DeleteFunc(slices.Clone(r.Change.Excluded), func(o run.Omission) bool { return unreadable[o.Path] })
	return slices.DeleteFunc(slices.Concat(excused, r.Change.Unreadable), func(o run.Omission) bool {
		return slices.Contains(r.Snapshot.Omitted, o)
	})
}

func omissionNotes(heading string, omitted []run.Omission) []string {
	var reasons, notes []string
	byReason := map[string][]string{}
	for _, o := range omitted {
		if byReason[o.Reason] = append(byReason[o.Reason], o.Path); len(byReason[o.Reason]) == 1 {
			reasons = append(reasons, o.Reason)
		}
	}
	for _, reason := range reasons {
		notes = append(notes, fmt.Sprintf("%s (%s): %s.", heading, reason, paths(byReason[reason])))
	}
	return notes
}
