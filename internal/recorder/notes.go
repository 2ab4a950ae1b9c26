package recorder

import (
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/text"
)

// notes say what is missing from a result or qualifies it, the most important first.
func (t *Texts) notes(r *record.Record) []string {
	var notes []string
	for _, wait := range t.Progress.Waits {
		notes = text.Union(notes, t.waitNote(wait))
	}
	notes = slices.Concat(notes, messageNotes(r), challengeNotes(r), t.verdictNotes(r), t.supervisionNotes(r))
	for _, substitute := range t.Progress.StandIns {
		seat, _ := t.Spec.Seats.Named(substitute.Name)
		notes = append(notes,
			fmt.Sprintf("The seat %s began as %s, and went on as %s.", seat.Name, seat.Written(), substitute.Written()))
	}
	for _, gap := range t.Progress.Gaps {
		notes = append(notes, gapNote(gap, r))
	}
	notes = slices.Concat(notes, t.Progress.Remarks, coverageNotes(r), commandNotes(r), t.dependencyNotes(r), t.Spec.Notes)
	notes = slices.Concat(notes, t.earlierProofNotes(r), t.proofCapNotes(r), t.encodingNotes())
	for i, d := range r.Dispatches {
		notes = text.Union(notes, slices.Concat(t.maskedNotes(d), t.acceptanceNotes(d)))
		if d.Kind == run.KindExecute {
			notes = text.Union(notes, t.uncommittedNotes(d, r.Dispatches[i+1:]))
		} else if len(d.Untracked) > 0 {
			notes = append(notes,
				fmt.Sprintf("%s left new files in its checkout, which were removed: %s.", d.Worker, paths(d.Untracked)))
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
			notes = append(notes, fmt.Sprintf("Nobody could answer %q, so the work rests on what %s assumed.",
				text.Line(q.Text), strings.Join(q.AskedBy, " and ")))
		}
	}
	for _, c := range r.Checkpoints {
		if c.Status == run.CheckpointMissing {
			name := strings.TrimSpace(string(c.Phase) + " " + c.Worker)
			notes = append(notes, fmt.Sprintf("The checkpoint %s is missing: it could not be written.", name))
		}
	}
	if len(r.External) > 0 {
		notes = append(notes, fmt.Sprintf("External changes: %s changed in your checkout during the run, "+
			"which saw the earlier state.", paths(r.External)))
	}
	return notes
}

func paths(names []string) string { return text.Capped(names, maxNamedPaths) }

func (t *Texts) logTail(log string) string {
	if log == "" {
		return ""
	}
	path := t.Folder.Path(log)
	return fmt.Sprintf(" Its output, in %s, ends: %q.", path, text.Line(proc.Tail(path, 400)))
}

func gapNote(gap state.Gap, r *record.Record) string {
	if gap.Blind {
		return blindNote(gap, r)
	}
	cause := "it had been left out earlier"
	if gap.Skipped {
		cause = "the budget or the deadline left no room for it"
	}
	failed := func(d record.Dispatch) bool { return d.CallKey == gap.Call && d.Error != nil }
	if i := slices.IndexFunc(r.Dispatches, failed); i >= 0 {
		d := r.Dispatches[i]
		cause = fmt.Sprintf("%s: %s", d.Error.Code, text.Clip(text.Line(d.Error.Message), 400))
		if d.Patch != "" {
			cause += "; its answer was set aside, and its patch is " + d.Patch
		}
	}
	switch gap.Call.Kind {
	case run.KindGroup:
		return fmt.Sprintf("The grouping by %s is missing (%s). Findings were grouped by place and words instead.",
			gap.Call.Worker, cause)
	case run.KindReport:
		return fmt.Sprintf("The summary by the report writer, %s, is missing (%s).", gap.Call.Worker, cause)
	case run.KindReverify:
		return fmt.Sprintf("The votes of %s on %s in round %d are missing (%s).",
			gap.Call.Worker, text.Count(len(gap.Missed), "finding"), gap.Call.Round, cause)
	case run.KindProve:
		return fmt.Sprintf("%s wrote no proof of finding %s (%s).", gap.Call.Worker, strings.Join(gap.Missed, ", "), cause)
	default:
		label := run.CallKey{Kind: gap.Call.Kind, Stage: gap.Call.Stage}.Label()
		return fmt.Sprintf("The %s by %s is missing (%s).", label, gap.Call.Worker, cause)
	}
}
