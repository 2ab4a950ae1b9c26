package recorder

import (
	"fmt"

	"github.com/synod/synod/internal/build"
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
	t, progress, err := load(folder, part, own, sharedAnswers.Get)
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
		Findings: t.findings(), Sections: t.sections(), Rules: t.rulings(), Memory: spec.Memory,
		Checkpoints: progress.Checkpoints, Refusals: progress.Refusals,
		Sandbox: spec.Sandbox.Mechanism, Budget: progress.Budget, Archives: progress.Archives,
	}
	r.State, r.WaitingFor = progress.State()
	r.Gate, r.Obligations = gate.Of(progress, spec.Policy)
	r.GateWillFail = gate.WillFail(progress, spec.Policy)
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
	r.Debug = spec.Debug
	r.Declined = progress.Declined
	r.Issue = spec.Issue
	t.addCalls(r)
	r.Earlier = t.earlierFindings()
	r.External = read[[]string](t, progress.External)
	if spec.Build != nil {
		t.addBuildResult(r)
		r.EarlierPass = t.earlierPass(r)
	}
	t.addFollowing(r)
	if r.State.Closed() {
		t.keepError(folder.Unarchive(r))
	}
	r.Summary = t.summary(r)
	r.Notes = t.notes(r)
	if spec.Pool != nil {
		t.addPlacement(r)
	}
	return r, t.err
}

// earlierPass is the final verification that stands in for one which the run has not made.
func (t *Texts) earlierPass(r *record.Record) *build.EarlierPass {
	for _, pass := range t.Spec.Build.Passes {
		if pass.Commit == r.Commit && r.Verification == nil {
			return &pass
		}
	}
	return nil
}

func (t *Texts) summary(r *record.Record) string {
	switch {
	case r.Following != nil:
		return followSummary(r)
	case t.Spec.Build != nil:
		return buildSummary(r)
	case !r.State.Settled():
		return ""
	case t.Progress.Synthesis != nil && t.answers[*t.Progress.Synthesis].Summary != "":
		return t.answers[*t.Progress.Synthesis].Summary
	case len(r.Findings) > 0:
		return fmt.Sprintf("%s: %s.", text.Count(len(r.Findings), "finding"), r.Tally())
	case r.HasBlindAnswer():
		return "Nothing was found, but not every agent could read the code."
	case r.State == run.Incomplete:
		return "Those who answered found nothing, but not everyone answered."
	default:
		return "Nothing was found."
	}
}
