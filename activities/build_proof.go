package activities

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/proof"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testrun"
)

// TestsRequest names a commit whose checks have passed.
type TestsRequest struct {
	Step
	Approval *build.Approval     `json:"approval,omitempty"`
	Commands run.Ref             `json:"commands"`
	Results  []build.CheckResult `json:"results,omitempty"`
}

// TestsProgress is how far a build's proof has come. It has a status, or else the commit on which a check is due.
type TestsProgress struct {
	build.ProofResult
	Next string `json:"next,omitempty"`
}

// SeparateTests puts the commit's changed tests on its base, and lists the checks to run there.
func (a *Activities) SeparateTests(ctx context.Context, in TestsRequest) (TestsProgress, error) {
	return withStep(ctx, a, in.Step, func(s *step) (TestsProgress, error) {
		checks, err := store.GetJSON[[]build.Check](s.folder, in.Commands)
		if err != nil {
			return TestsProgress{}, err
		}
		option, err := s.folder.Option(in.Approval)
		if err != nil {
			return TestsProgress{}, err
		}
		files, err := s.changedFiles(ctx)
		if err != nil {
			return TestsProgress{}, err
		}
		attempt, err := s.beginTests(ctx, proof.Separate(files), proof.Trials(checks, in.Results, s.testsOfPass))
		if err != nil {
			return TestsProgress{}, err
		}
		progress, err := s.storeTests(attempt)
		stage, _ := option.Stage(s.Stage)
		progress.Exemption = proof.Exemption(stage, in.Results, len(files) > 0)
		return progress, err
	})
}

// testsOfPass reads the output that a check which has passed has left beside its receipt.
func (s *step) testsOfPass(result build.CheckResult) testrun.Result {
	job := proc.Folder(s.folder.Path(filepath.Dir(result.File.Path)))
	return readTests(job, proc.Exit{Ending: proc.Exited})
}

func (s *step) changedFiles(ctx context.Context) ([]proof.File, error) {
	diffs, err := s.source.FileDiffs(ctx, s.Base, s.Commit)
	if err != nil {
		return nil, err
	}
	objects, err := s.source.Objects(ctx)
	if err != nil {
		return nil, err
	}
	files := make([]proof.File, len(diffs))
	for i, diff := range diffs {
		files[i] = proof.File{Path: diff.Path, OldPath: diff.OldPath, Patch: diff.Patch}
		if proof.MayHaveTestModule(diff.Path) {
			before, _ := objects.Read(s.Base, cmp.Or(diff.OldPath, diff.Path)) // a new file has none
			after, _ := objects.Read(s.Commit, diff.Path)
			files[i].Before, files[i].After = string(before), string(after)
		}
	}
	return files, objects.Close()
}

func (s *step) beginTests(ctx context.Context, changes proof.Changes, trials []proof.Trial) (*proof.Attempt, error) {
	if len(changes.Tests) == 0 {
		return proof.Begin(s.Base, changes, proof.Trees{}, nil), nil
	}
	trees, err := s.treesOf(ctx, changes)
	if err != nil {
		return nil, err
	}
	attempt := proof.Begin(s.Base, changes, trees, trials)
	if attempt.Status != "" {
		return attempt, nil
	}
	attempt.Work = s.Commit
	attempt.Commit, err = s.source.Draft(ctx, trees.WithTests, s.Base)
	if err != nil {
		return nil, err
	}
	return attempt, s.source.Keep(ctx, s.folder, "tests."+s.Stage, attempt.Commit, s.Base)
}

func (s *step) treesOf(ctx context.Context, changes proof.Changes) (trees proof.Trees, err error) {
	trees.Base, err = s.source.Tree(ctx, s.Base)
	if err != nil {
		return trees, err
	}
	trees.Commit, err = s.source.Tree(ctx, s.Commit)
	if err != nil {
		return trees, err
	}
	trees.WithTests, err = s.checkout.Graft(ctx, s.Base, trees.Commit, changes.Paths, changes.Grafts)
	return trees, err
}

func (s *step) storeTests(attempt *proof.Attempt) (progress TestsProgress, err error) {
	progress.Status = attempt.Status
	progress.Reason = s.folder.Secrets().Text(attempt.Reason)
	progress.NotRun = attempt.NotRun
	progress.Key = attempt.Key
	progress.Next = attempt.Next()
	progress.File, err = store.PutJSON(s.folder, s.file("tests.json"), attempt)
	return progress, err
}

// TestsTrial asks for the run that is due in a build's proof.
type TestsTrial struct {
	Step
	Attempt run.Ref `json:"attempt"`
}

// TryTests makes that run in the build checkout which Setup has just restored, and judges it.
func (a *Activities) TryTests(ctx context.Context, in TestsTrial) (TestsProgress, error) {
	return withStep(ctx, a, in.Step, func(s *step) (TestsProgress, error) {
		attempt, err := store.GetJSON[*proof.Attempt](s.folder, in.Attempt)
		if err != nil {
			return TestsProgress{}, err
		}
		if err := s.requireCheckout(); err != nil {
			return TestsProgress{}, err
		}
		check := attempt.Due[0].Check
		exit, err := s.runCommand(ctx, check, false)
		if err != nil {
			return TestsProgress{}, err
		}
		result := readTests(s.job, exit)
		receipt := receiptOf(s.folder.Secrets().Text(check.Run), s.Commit, s.job, exit)
		receipt.Check = check.ID()
		receipt.Stage = s.Stage
		receipt.Tests = &result.TestResult
		tests, err := s.source.Contents(ctx, s.Commit, attempt.Tests)
		if err != nil {
			return TestsProgress{}, err
		}
		attempt.Take(receipt, result, testrun.Files(tests).Declare)
		return s.storeTests(attempt)
	})
}
