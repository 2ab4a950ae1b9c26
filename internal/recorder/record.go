package recorder

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// maxNamedPaths bounds a list of paths in a sentence; the JSON has them all.
const maxNamedPaths = 10

// assemble makes the run as people and scripts see it, from the new state of one of its workflows.
func assemble(folder store.Folder, part string, own *state.Progress) (*record.Record, error) {
	t, progress, err := load(folder, part, own)
	if err != nil {
		return nil, err
	}
	t.Progress = progress
	spec := t.Spec
	r := &record.Record{
		SchemaVersion: run.Format, ID: spec.ID, Type: spec.Type.Name, Title: spec.Type.Title, Task: spec.Task,
		Revision: progress.Revision, Dir: folder.Dir, Command: spec.Command, Phase: progress.Phase,
		Failure: progress.Failure, CreatedAt: spec.CreatedAt, EndedAt: progress.EndedAt,
		Brief: spec.Brief, BriefSHA256: spec.BriefSHA256(), Repository: spec.Origin(), Snapshot: spec.Snapshot,
		Change: t.coverage(), Scope: spec.Scope, Seats: spec.Seats, Waits: progress.Waits, Questions: progress.Questions,
		Findings: t.findings(), Sections: t.sections(), Rules: t.rulings(), Checkpoints: progress.Checkpoints, Refusals: progress.Refusals,
		Sandbox: spec.Sandbox.Mechanism, Budget: progress.Budget, Archives: progress.Archives,
	}
	r.State, r.WaitingFor = progress.State()
	r.Gate, r.Obligations = gate.Of(progress, spec.Policy)
	if spec.Rules != nil {
		r.RulesSHA256 = spec.Rules.Digest
	}
	if spec.Previous != nil {
		r.PreviousRun = spec.Previous.Run
	}
	for _, f := range r.Findings {
		if f.Receipt != nil {
			r.Receipts = append(r.Receipts, *f.Receipt)
		}
	}
	for _, attempt := range progress.Attempts {
		if attempt.EndedAt.IsZero() {
			seat, _ := spec.Seats.Named(attempt.Key.Worker)
			native := cmp.Or(attempt.StandIn, &seat).Runner == run.RunnerNative
			if r.Active = append(r.Active, record.ActiveCall{CallKey: attempt.Key, StartedAt: attempt.StartedAt, Native: native}); native && !r.NeedsPerson() {
				r.State, r.WaitingFor = run.Waiting, run.ForHost
			}
		} else {
			r.Dispatches = append(r.Dispatches, t.dispatch(attempt))
		}
	}
	r.Earlier, r.External = t.earlierFindings(), read[[]string](t, progress.External)
	if spec.Build != nil {
		t.addBuildResult(r)
	}
	if r.State.Closed() {
		t.err = cmp.Or(t.err, folder.Unarchive(r))
	}
	r.Summary, r.Notes = t.summary(r), t.notes(r)
	if spec.Pool != nil {
		t.addPlacement(r)
	}
	return r, t.err
}

func (t *Texts) summary(r *record.Record) string {
	switch {
	case t.Spec.Build != nil:
		return buildSummary(r)
	case !r.State.Settled():
		return ""
	case t.Progress.Synthesis != nil && t.answers[*t.Progress.Synthesis].Summary != "":
		return t.answers[*t.Progress.Synthesis].Summary
	case len(r.Findings) > 0:
		return fmt.Sprintf("%s: %s.", text.Count(len(r.Findings), "finding"), r.Counts())
	case r.HasBlindAnswer():
		return "Nothing was found, but not every agent could read the code."
	case r.State == run.Incomplete:
		return "Those who answered found nothing, but not everyone answered."
	default:
		return "Nothing was found."
	}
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
			if file.Overflow && slices.Contains(covered, file.Path) {
				change.Files[i].ReadBy = append(change.Files[i].ReadBy, submission.Call.Worker)
			}
		}
	}
	return &change
}

func (t *Texts) dispatch(attempt state.Attempt) record.Dispatch {
	seat, _ := t.Spec.Seats.Named(attempt.Key.Worker)
	seat = *cmp.Or(attempt.StandIn, &seat)
	audit := t.audit(attempt.Key)
	d := record.Dispatch{
		CallKey: attempt.Key, Provider: seat.Provider, Unaudited: seat.Runner == run.RunnerNative, Model: seat.Model, Status: attempt.Code.Status(), Violations: audit.Violations,
		Changed: audit.Changed, Untracked: audit.Untracked, Usage: attempt.Usage, StartedAt: attempt.StartedAt, EndedAt: attempt.EndedAt,
	}
	d.LeftOut = audit.LeftOut
	t.addTools(&d, attempt)
	if attempt.Code == "" {
		return d
	}
	problem, _ := os.ReadFile(t.Folder.Call(attempt.Key, store.ProblemFile))
	d.Error = &record.DispatchError{Code: attempt.Code, Message: cmp.Or(attempt.Fault, string(problem), string(attempt.Code))}
	if attempt.Code == run.CodeViolation {
		d.Error.Message = "it changed " + text.Capped(audit.Violations, maxNamedPaths)
		if patch := store.CallFile(attempt.Key, store.PatchFile); store.Exists(t.Folder.Path(patch)) {
			d.Patch = patch
		}
	}
	return d
}

// Clock is how a moment is shown to people.
func Clock(at time.Time) string { return at.Local().Format("Mon 2 Jan 15:04 MST") }
