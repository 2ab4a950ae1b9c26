package recorder

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

// coverageNotes name the files that the agents did not get, or may not have read.
func coverageNotes(r *record.Record) []string {
	notes := omissionNotes("Not in the snapshot", r.Snapshot.Omitted)
	if r.Change == nil {
		return notes
	}
	var read, unread []string
	inParts, inNoPrompt := 0, 0
	for _, file := range r.Change.Files {
		if file.Part > 0 {
			inParts++
		} else if file.Overflow {
			inNoPrompt++
		}
		if file.Overflow && len(file.ReadBy) == 0 {
			unread = append(unread, file.Path)
		} else if file.Overflow && file.Part == 0 {
			read = append(read, file.Path)
		}
	}
	if inParts > 0 {
		notes = append(notes, fmt.Sprintf("The diff is divided: %s went to %s, each by one seat alone.",
			text.Count(inParts, "file"), text.Count(len(r.Change.Parts), "further call")))
	}
	if inNoPrompt > 0 {
		notes = append(notes, fmt.Sprintf("The diff is too large for one prompt. The prompts held %s; "+
			"the agents were given a file with the other %d.", text.Count(len(r.Change.Shown())-inNoPrompt, "file"), inNoPrompt))
	}
	if len(read) > 0 {
		notes = append(notes, fmt.Sprintf("Covered by the agents' own account only: %s.", paths(read)))
	}
	if len(unread) > 0 && len(r.Dispatches) > 0 {
		notes = append(notes,
			fmt.Sprintf("Not covered, as no agent says that it read them: %s. Review them with --path.", paths(unread)))
	}
	return append(notes, omissionNotes("Not reviewed", notReviewed(r))...)
}

// notReviewed names each file once, with the fuller reason, and none that the notes on the snapshot have named.
func notReviewed(r *record.Record) []run.Omission {
	unreadable := map[string]bool{}
	for _, o := range r.Change.Unreadable {
		unreadable[o.Path] = true
	}
	excluded := slices.DeleteFunc(slices.Clone(r.Change.Excluded), func(o run.Omission) bool { return unreadable[o.Path] })
	return slices.DeleteFunc(slices.Concat(excluded, r.Change.Unreadable), func(o run.Omission) bool {
		return slices.Contains(r.Snapshot.Omitted, o)
	})
}

func omissionNotes(heading string, omitted []run.Omission) []string {
	var reasons, notes []string
	byReason := map[string][]string{}
	for _, o := range omitted {
		if len(byReason[o.Reason]) == 0 {
			reasons = append(reasons, o.Reason)
		}
		byReason[o.Reason] = append(byReason[o.Reason], o.Path)
	}
	for _, reason := range reasons {
		notes = append(notes, fmt.Sprintf("%s (%s): %s.", heading, reason, paths(byReason[reason])))
	}
	return notes
}

// Unseen sums up the changed files that no seat was given or says that it has read.
func (t *Texts) Unseen() analysis.Unseen {
	files := (&record.Record{Change: t.coverage(), Snapshot: t.Spec.Snapshot, Scope: t.Spec.Scope}).Unseen()
	return analysis.Unseen{Count: len(files), First: files[:min(len(files), maxNamedPaths)]}
}

func (t *Texts) coverage() *run.Change {
	if t.Spec.Change == nil {
		return nil
	}
	change := *t.Spec.Change
	change.Files = slices.Clone(change.Files)
	for _, submission := range t.Progress.Analyses {
		if t.Progress.AnsweredBlind(submission.Call) {
			continue // whatever it says, it opened no file
		}
		covered := t.answers[submission.Call].Covered
		for i, file := range change.Files {
			read := file.Part == submission.Call.Batch
			if file.Part == 0 {
				read = slices.Contains(covered, file.Path)
			}
			if file.Overflow && read {
				change.Files[i].ReadBy = append(change.Files[i].ReadBy, submission.Call.Worker)
			}
		}
	}
	return &change
}
