package activities

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/acceptance"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// FreezeRequest names a test writer's call. The step's commit has its tests, and Setup has just restored that.
type FreezeRequest struct {
	Step
	Call run.CallKey `json:"call"`
	// Again means that the writer has had a turn to correct its tests.
	Again bool `json:"again,omitempty"`
}

// Freezing is the result of FreezeTests. The tests are frozen unless it has a Refusal.
type Freezing struct {
	Refusal string  `json:"refusal,omitempty"`
	Receipt run.Ref `json:"receipt,omitzero"`
}

// FreezeTests runs a test writer's command, and records the tests' digests if they fail as they should.
func (a *Activities) FreezeTests(ctx context.Context, in FreezeRequest) (Freezing, error) {
	return withStep(ctx, a, in.Step, func(s *step) (Freezing, error) {
		answer, err := store.ReadJSON[agent.Answer](s.folder.Call(in.Call, store.AnswerFile))
		if err != nil {
			return Freezing{}, err
		}
		if answer.Command == "" {
			return Freezing{Refusal: acceptance.NoCommand}, nil
		}
		suite := build.Acceptance{
			Check: build.AcceptanceCheck(s.Stage), Worker: in.Call.Worker, Summary: answer.Summary, Command: answer.Command,
		}
		trial, err := s.tryAcceptance(ctx, &suite)
		if err != nil {
			return Freezing{}, err
		}
		trial.Again = in.Again
		result := Freezing{Refusal: trial.Refusal()}
		result.Receipt, err = store.PutJSON(s.folder, s.file(receiptFile), suite.Before)
		if err != nil || result.Refusal != "" {
			return result, err
		}
		return result, store.WriteJSON(recorder.AcceptanceFile(s.folder, s.Stage), suite)
	})
}

// tryAcceptance runs the tests on the step's commit, and gives the suite its files and that run's receipt.
func (s *step) tryAcceptance(ctx context.Context, suite *build.Acceptance) (acceptance.Trial, error) {
	if err := s.requireCheckout(); err != nil {
		return acceptance.Trial{}, err
	}
	exit, err := s.runCommand(ctx, build.Check{Name: suite.Check, Run: suite.Command}, false)
	if err != nil {
		return acceptance.Trial{}, err
	}
	receipt := receiptOf(suite.Command, s.Commit, s.job, exit)
	trial := acceptance.Trial{Command: suite.Command, ExitCode: receipt.ExitCode, Result: readTests(s.job, exit)}
	receipt.Check = suite.Check
	receipt.Stage = s.Stage
	receipt.Tests = new(trial.Result.Named().TestResult)
	suite.Before = &receipt

	paths, err := s.source.Changed(ctx, s.Base, s.Commit)
	if err != nil {
		return trial, err
	}
	trial.Files, err = s.source.Contents(ctx, s.Commit, paths)
	for _, path := range paths {
		suite.Files = append(suite.Files, build.FrozenFile{Path: path, SHA256: run.Digest([]byte(trial.Files[path]))})
	}
	return trial, err
}

// changesIn lists what a writer's tree changes.
func (c *call) changesIn(ctx context.Context, tree string) ([]acceptance.Change, error) {
	files, err := c.source.FileDiffs(ctx, c.Commit, tree)
	if err != nil {
		return nil, err
	}
	changes := make([]acceptance.Change, len(files))
	for i, file := range files {
		changes[i] = acceptance.Change{Path: file.Path, OldPath: file.OldPath, Added: file.Created()}
	}
	return changes, nil
}

// keepTests leaves all but the test files out of a test writer's work.
func (c *call) keepTests(
	ctx context.Context, writes *workspace.WriteReport, input agent.CallInput, answer *agent.Answer,
) error {
	if answer == nil { // the call that repairs the answer will find the same files
		answer = &agent.Answer{}
	}
	changes, err := c.changesIn(ctx, writes.Tree)
	if err != nil {
		return err
	}
	kept := acceptance.Kept(changes, answer.Tests, answer.Command, input.Protected)
	writes.LeftOut = slices.DeleteFunc(writes.Changed, func(path string) bool { return slices.Contains(kept, path) })
	writes.Changed = kept
	return nil
}

// restoreFrozen takes an executor's changes to frozen tests out of its work.
func (c *call) restoreFrozen(ctx context.Context, writes *workspace.WriteReport, input agent.CallInput) error {
	files := acceptance.Frozen(input.Acceptance)
	if len(files) == 0 {
		return nil
	}
	changes, err := c.changesIn(ctx, writes.Tree)
	if err != nil {
		return err
	}
	writes.Restored = acceptance.Undone(files, changes)
	restored := func(path string) bool { return slices.Contains(writes.Restored, path) }
	writes.Changed = slices.DeleteFunc(writes.Changed, restored)
	return nil
}

// acceptanceTestsOf lists the tests that a commit holds, and those of them that are run on it.
func acceptanceTestsOf(
	folder store.Folder, spec *frozen.Spec, in CheckListRequest,
) (held, due []build.Acceptance, err error) {
	option, err := folder.Option(in.Approval)
	if err != nil {
		return nil, nil, err
	}
	scope := recorder.AcceptanceScope{Option: option, Purpose: in.Purpose, Stage: in.Stage, Waivers: in.Releases}
	return recorder.AcceptanceTests(folder, spec, scope)
}

// alteredTests names the acceptance tests that a commit does not have as they were frozen. Only the user can have
// changed them, or have allowed that.
func alteredTests(
	ctx context.Context, source workspace.Source, commit string, suites []build.Acceptance,
) ([]string, error) {
	if len(suites) == 0 {
		return nil, nil
	}
	objects, err := source.Objects(ctx)
	if err != nil {
		return nil, err
	}
	read := func(path string) ([]byte, bool) { return objects.Read(commit, path) }
	var suspects []string
	for _, path := range acceptance.Altered(suites, read) {
		suspects = append(suspects, path+": an acceptance test no longer has the digest with which it was frozen")
	}
	return suspects, objects.Close()
}
