package activities

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/proof"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// ProofRequest names the call of a prover.
type ProofRequest struct {
	Step
	Call run.CallKey `json:"call"`
}

// ProofProgress is how a proof stands after one of its steps.
type ProofProgress struct {
	Status analysis.ProofStatus `json:"status"`
	Origin analysis.Origin      `json:"origin,omitempty"`
	Ran    bool                 `json:"ran,omitempty"`
	// File holds the proof.Attempt.
	File run.Ref `json:"file"`
	// Next is the commit of the trial that is due. After the last, NeedsVoter asks for somebody to judge the output.
	Next       string `json:"next,omitempty"`
	NeedsVoter bool   `json:"needsVoter,omitempty"`
}

// SplitProof divides a prover's work into tests and fix, and makes the commits on which they are run.
func (a *Activities) SplitProof(ctx context.Context, in ProofRequest) (ProofProgress, error) {
	return withStep(ctx, a, in.Step, func(s *step) (ProofProgress, error) {
		answer, err := store.ReadJSON[agent.Answer](s.folder.Call(in.Call, store.AnswerFile))
		if err != nil {
			return ProofProgress{}, err
		}
		writes, err := store.ReadJSON[workspace.WriteReport](s.folder.Call(in.Call, store.WriteReportFile))
		if err != nil {
			return ProofProgress{}, err
		}
		attempt := &proof.Attempt{Proof: analysis.Proof{
			Status: analysis.Inconclusive, Worker: in.Call.Worker, Summary: answer.Summary, Command: answer.Command,
		}}
		if err := s.splitProof(ctx, attempt, writes.Tree, proof.CleanPaths(answer.Tests)); err != nil {
			return ProofProgress{}, err
		}
		return s.storeAttempt(attempt)
	})
}

func (s *step) splitProof(ctx context.Context, attempt *proof.Attempt, tree string, named []string) error {
	diffs, err := s.source.FileDiffs(ctx, s.Commit, tree)
	if err != nil {
		return err
	}
	present, err := s.source.Files(ctx, tree)
	if err != nil {
		return err
	}
	split := proof.Divide(proof.Work{
		Files: proofFiles(diffs), Named: named, Command: attempt.Command,
		Checks: plan.Commands(s.spec.Proofs.Checks), Protected: s.spec.Proofs.Protect,
		Untracked: s.spec.Snapshot.Untracked,
	})
	fix := proof.Paths(split.Fix)
	before, err := s.source.Contents(ctx, s.Commit, fix)
	if err != nil {
		return err
	}
	onBase, err := s.source.Contents(ctx, s.Base, fix)
	if err != nil {
		return err
	}
	attempt.Objections = split.Inspect(before)
	attempt.FixesNewFiles = len(onBase) == 0
	attempt.Tests = slices.DeleteFunc(text.Union(proof.Paths(split.Tests), named), func(path string) bool {
		return !slices.Contains(present, path) || slices.Contains(fix, path)
	})
	attempt.TestPatch = proof.Patch(split.Tests)
	attempt.FixPatch = proof.Patch(split.Fix)
	attempt.Doubts = split.Doubts
	attempt.Demanded = checksFor(slices.Clone(s.spec.Proofs.Checks), diffs)
	switch {
	case attempt.Command == "":
		attempt.GiveUp("The prover wrote no proof.")
	case split.Refusal != "":
		attempt.GiveUp("%s", split.Refusal)
	case len(attempt.Tests) == 0:
		attempt.GiveUp("The prover left no test in a file of its own, or in one that git does not ignore.")
	default:
		return s.commitProof(ctx, attempt, tree, split)
	}
	return nil
}

// commitProof makes the attempt's commits, and keeps their objects in the run's folder.
func (s *step) commitProof(ctx context.Context, attempt *proof.Attempt, tree string, split proof.Split) (err error) {
	tests := text.Union(proof.Paths(split.Tests), attempt.Tests)
	attempt.TestsCommit, err = s.draftWith(ctx, "tests", s.Commit, tree, tests)
	if err != nil {
		return err
	}
	attempt.Commit = attempt.TestsCommit
	if len(split.Fix) > 0 {
		attempt.Commit, err = s.draftWith(ctx, "fix", attempt.TestsCommit, tree, proof.Paths(split.Fix))
	}
	switch {
	case err != nil || s.Base == "":
		return err
	case s.spec.Snapshot.Head == "": // the repository has no commit, so all its code is new
		attempt.Origin = analysis.OriginNewCode
		return nil
	default:
		attempt.BaseCommit, err = s.draftWith(ctx, "base", s.Base, tree, tests)
		return err
	}
}

// draftWith makes a child of parent that has those paths as the tree has them.
func (s *step) draftWith(ctx context.Context, name, parent, tree string, paths []string) (string, error) {
	narrowed, err := s.checkout.Narrow(ctx, parent, tree, paths)
	if err != nil {
		return "", err
	}
	commit, err := s.source.Draft(ctx, narrowed, parent)
	if err != nil {
		return "", err
	}
	return commit, s.source.Keep(ctx, s.folder, s.Name+"."+name, commit, parent)
}

func (s *step) storeAttempt(attempt *proof.Attempt) (progress ProofProgress, err error) {
	if err := secret.Within(s.folder.Secrets(), &attempt.Proof); err != nil {
		return progress, err
	}
	trial, _ := attempt.Next()
	progress = ProofProgress{
		Status: attempt.Status, Origin: attempt.Origin, Next: trial.Commit, NeedsVoter: attempt.NeedsVoter(),
		Ran: attempt.WithoutFix != nil,
	}
	progress.File, err = store.PutByContent(s.folder, store.ProofsDir, attempt)
	return progress, err
}

func proofFiles(diffs []workspace.FileDiff) []proof.File {
	files := make([]proof.File, len(diffs))
	for i, diff := range diffs {
		files[i] = proof.File{
			Path: diff.Path, OldPath: diff.OldPath, Patch: diff.Patch, New: diff.Created(), Deleted: diff.Removed(),
		}
	}
	return files
}
