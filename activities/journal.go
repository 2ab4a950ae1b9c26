package activities

import (
	"cmp"
	"context"
	"slices"

	"github.com/synod/synod/internal/analysis/evidence"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/supervise/journal"
	"github.com/synod/synod/internal/workspace"
)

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
}

// RecordTurn enters a turn or an audit in the journal.
func (a *Activities) RecordTurn(ctx context.Context, in JournalEntry) (noted JournalSummary, err error) {
	texts, err := a.texts(in.State)
	if err != nil {
		return noted, err
	}
	build, watch, entries := in.Progress.Build, in.Progress.Supervision, texts.Journal()
	source := workspace.OpenFor(texts.Folder, texts.Spec.Repository)
	err = withLibrary(ctx, texts.Folder, texts.Spec, texts.Answers(), func(library *evidence.Library) {
		at := func(commit string) lineage.Locator {
			return func(c run.Citation) run.Evidence {
				library.At(commit, "")
				return library.Find(c)
			}
		}
		writer := journal.Writer{
			Journal: &entries, Run: texts.Spec.ID, Commit: build.Head(), Tree: watch.Tree, Turn: build.Attempts, Locate: at(build.Head()), Original: at(build.Base),
		}
		writer.Check = func(c run.Citation) run.Evidence {
			library.At(build.Head(), "")
			return library.Check(c)
		}
		if in.Audit != nil {
			writer.EnterAudit(*in.Audit, texts.Answer(in.Audit.Call).Findings)
			return
		}
		writer.EnterTurn(texts.Answer(watch.Last), watch.Told)
		journal.Age(entries.RuledOut, writer.Locate, func(commit string) bool { return source.SameTree(ctx, commit, build.Head()) })
	})
	var standing []string
	for _, finding := range entries.Findings {
		if finding.Stands() {
			standing = append(standing, finding.ID)
		}
		if finding.Stands() && finding.Serious() {
			noted.Serious++
		}
	}
	if len(standing) > 0 {
		noted.Open = run.ShortDigest(slices.Sorted(slices.Values(standing))...)
	}
	noted.Disputed = disputed(entries)
	if err := cmp.Or(err, texts.Err()); err != nil {
		return noted, err
	}
	if in.Audit == nil {
		if noted.Suspects, err = suspectsOfTurn(ctx, texts); err != nil {
			return noted, err
		}
	}
	noted.Journal, err = store.PutByContent(texts.Folder, store.CallInputsDir, entries)
	return noted, err
}

func disputed(entries supervise.Journal) string {
	var ids []string
	for _, finding := range entries.Findings {
		if finding.Status == supervise.FindingDisputed {
			ids = append(ids, finding.ID)
		}
	}
	if len(ids) == 0 {
		return ""
	}
	return run.ShortDigest(ids...)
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
