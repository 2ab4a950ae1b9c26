package activities

import (
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis/evidence"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/supervise/journal"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// maxDriftSummary bounds the titles of drift that go into a question, and so into the history.
const maxDriftSummary = 400

// AmendRequest is the user's change to a contract.
type AmendRequest struct {
	Run       string
	Contract  run.Ref
	Amendment control.Amend
}

// Amend stores the contract as it is after an amendment.
func (a *Activities) Amend(_ context.Context, in AmendRequest) (run.Ref, error) {
	folder := a.Home.Run(in.Run)
	contract, err := store.GetJSON[supervise.Contract](folder, in.Contract)
	if err != nil {
		return run.Ref{}, err
	}
	return store.PutByContent(folder, store.PlansDir, contract.Amended(in.Amendment))
}

// JournalEntry is what has just happened in a supervised run: an audit, or else its last turn.
type JournalEntry struct {
	State
	Audit *supervise.AuditEntry
}

// JournalSummary is the journal, with a digest of the findings that stand and the number of the serious ones.
type JournalSummary struct {
	Journal run.Ref `json:"journal"`
	Open    string  `json:"open,omitempty"`
	Serious int     `json:"serious,omitempty"`
	// Disputed is a digest of the findings that the executor disputes.
	Disputed string `json:"disputed,omitempty"`
	// Suspects are set after a turn.
	Suspects run.Ref `json:"suspects,omitzero"`
	// Course is set after a drift audit, and Drift then names what that has found.
	Course supervise.Course `json:"course,omitempty"`
	Drift  string           `json:"drift,omitempty"`
}

// RecordTurn enters a turn or an audit in the journal.
func (a *Activities) RecordTurn(ctx context.Context, in JournalEntry) (JournalSummary, error) {
	texts, err := a.texts(in.State)
	if err != nil {
		return JournalSummary{}, err
	}
	entries := texts.Journal()
	err = withLibrary(ctx, texts.Folder, texts.Spec, texts.Answers(), func(library *evidence.Library) {
		enterInJournal(ctx, &entries, in, texts, library)
	})
	if err != nil {
		return JournalSummary{}, err
	}
	if err := texts.Err(); err != nil {
		return JournalSummary{}, err
	}
	summary := summarize(entries)
	if in.Audit != nil && in.Audit.Call.IsDriftAudit() {
		audit := entries.Drift[len(entries.Drift)-1]
		summary.Course = audit.Course
		summary.Drift = text.Clip(strings.Join(audit.Titles(), "; "), maxDriftSummary)
	}
	if in.Audit == nil {
		if summary.Suspects, err = suspectsOfTurn(ctx, texts); err != nil {
			return summary, err
		}
	}
	summary.Journal, err = store.PutByContent(texts.Folder, store.CallInputsDir, entries)
	return summary, err
}

func enterInJournal(
	ctx context.Context, entries *supervise.Journal, in JournalEntry, texts *recorder.Texts, library *evidence.Library,
) {
	build, watch := in.Progress.Build, in.Progress.Supervision
	head := build.Head()
	at := func(commit string) lineage.Locator {
		return func(c run.Citation) run.Evidence {
			library.At(commit, "")
			return library.Find(c)
		}
	}
	writer := journal.Writer{
		Journal: entries, Run: texts.Spec.ID, Commit: head, Tree: watch.Tree, Turn: build.Attempts,
		Locate: at(head), Original: at(build.Base),
	}
	writer.Check = func(c run.Citation) run.Evidence {
		library.At(head, "")
		return library.Check(c)
	}
	if in.Audit != nil && in.Audit.Call.IsDriftAudit() {
		writer.EnterDriftAudit(*in.Audit, texts.Answer(in.Audit.Call))
		return
	}
	if in.Audit != nil {
		writer.EnterAudit(*in.Audit, texts.Answer(in.Audit.Call).Findings)
		return
	}
	writer.EnterTurn(texts.Answer(watch.Last), watch.Told)
	source := workspace.OpenFor(texts.Folder, texts.Spec.Repository)
	journal.Age(entries.RuledOut, writer.Locate, func(commit string) bool { return source.SameTree(ctx, commit, head) })
}

// summarize fills in what a JournalSummary says of the findings.
func summarize(entries supervise.Journal) (summary JournalSummary) {
	var standing, disputed []string
	for _, finding := range entries.Findings {
		if finding.Stands() {
			standing = append(standing, finding.ID)
		}
		if finding.Stands() && finding.Serious() {
			summary.Serious++
		}
		if finding.Status == supervise.FindingDisputed {
			disputed = append(disputed, finding.ID)
		}
	}
	if len(standing) > 0 {
		slices.Sort(standing)
		summary.Open = run.ShortDigest(standing...)
	}
	if len(disputed) > 0 {
		summary.Disputed = run.ShortDigest(disputed...)
	}
	return summary
}

// ArchiveRequest is the part of a state that the workflow is about to forget.
type ArchiveRequest struct {
	State
	Past state.Past
}

// Archive stores old calls and receipts as the record shows them.
func (a *Activities) Archive(_ context.Context, in ArchiveRequest) (run.Ref, error) {
	texts, err := a.texts(in.State)
	if err != nil {
		return run.Ref{}, err
	}
	archive := texts.Archive(in.Past)
	if err := texts.Err(); err != nil {
		return run.Ref{}, err
	}
	return store.PutByContent(texts.Folder, store.ArchivesDir, archive)
}

// RetireHandoff clears away a handoff that the user has rejected.
func (a *Activities) RetireHandoff(_ context.Context, t Target) error {
	return recorder.RetireHandoff(a.Home.Run(t.Run))
}
