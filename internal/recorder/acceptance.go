package recorder

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/acceptance"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// AcceptanceFile holds the tests that the run has frozen for a stage or, with no stage, for its contract. It is found
// by name, since the workflows of later stages and of the final verification do not have that stage's state.
func AcceptanceFile(folder store.Folder, stage string) string {
	return folder.Path(store.AcceptanceDir, cmp.Or(stage, "objective")+".json")
}

// frozenTests are those of this run, or else those of the earlier run whose work on the stage this one builds on.
// It gives nil if there are none.
func frozenTests(folder store.Folder, spec *frozen.Spec, stage string) (*build.Acceptance, error) {
	suite, err := store.ReadOptional[*build.Acceptance](AcceptanceFile(folder, stage))
	if suite != nil || err != nil {
		return suite, err
	}
	node := plan.Find(spec.Build.Start.Stages, stage)
	for _, built := range spec.Build.Built {
		if built.ID == stage && node.Commit != "" && built.Acceptance != nil && len(built.Acceptance.Files) > 0 {
			return new(*built.Acceptance), nil
		}
	}
	return nil, nil
}

// AcceptanceScope says which build is meant, and what the user has waived.
type AcceptanceScope struct {
	Option  build.Option
	Purpose build.Purpose
	Stage   string
	Waivers []run.Waiver
}

// AcceptanceTests lists the tests that a commit holds, and those of them that are run on it. Like a stage's own checks,
// its tests are run for that stage and for the result. They stay frozen in the stages that build on it.
func AcceptanceTests(
	folder store.Folder, spec *frozen.Spec, scope AcceptanceScope,
) (held, due []build.Acceptance, err error) {
	var earlier, own []string
	switch scope.Purpose {
	case build.OfStage, build.OfContract:
		earlier = plan.Ancestors(scope.Option.Graph(), scope.Stage)
		own = []string{scope.Stage}
	case build.OfResult:
		stages, _ := plan.Judged(spec, scope.Option, scope.Purpose, "")
		for _, stage := range stages {
			own = append(own, stage.ID)
		}
	}
	held = acceptance.Waived(spec.Build.FrozenTests, scope.Waivers, scope.Stage)
	due = slices.Clone(held)
	for _, stage := range slices.Concat(earlier, own) {
		suite, err := frozenTests(folder, spec, stage)
		if err != nil {
			return nil, nil, err
		}
		if suite == nil {
			continue
		}
		waiver, _ := run.Waived(scope.Waivers, scope.Stage, suite.Check)
		suite.Released = waiver.Reason
		held = append(held, *suite)
		if slices.Contains(own, stage) {
			due = append(due, *suite)
		}
	}
	return held, due, nil
}

// addAcceptanceInput tells a call of the tests that its commit holds. They are also among its checks and its protected
// paths, for the providers and templates that know only those.
func (t *Texts) addAcceptanceInput(input *agent.BuildInput, kind run.Kind) {
	b := &t.Progress.Build
	scope := AcceptanceScope{Option: t.option(), Purpose: b.Purpose, Stage: b.Stage, Waivers: t.Progress.Waivers}
	held, due, err := AcceptanceTests(t.Folder, t.Spec, scope)
	t.keepError(err)
	input.Protected = slices.Concat(input.Protected, acceptance.Frozen(held))
	if kind == run.KindTests {
		input.Feedback = t.testsFeedback(b.Acceptance)
		return
	}
	for _, suite := range held {
		suite.Before, suite.Questions, suite.Restored = nil, nil, nil
		input.Acceptance = append(input.Acceptance, suite)
	}
	input.Checks = append(input.Checks, plan.Commands(acceptance.Checks(due))...)
}

// testsFeedback tells a test writer why its last turn was not enough.
func (t *Texts) testsFeedback(state build.AcceptanceState) []string {
	if state.Refusal == "" {
		return nil
	}
	feedback := []string{fmt.Sprintf("The program did not accept your last answer, since %s. Correct the tests or the "+
		"command. If they fail only for want of the work, give the same answer again.", state.Refusal)}
	if receipt := read[*run.Receipt](t, state.Receipt); receipt != nil {
		feedback = append(feedback, fmt.Sprintf("On a fresh copy with only your test files, the exit code was %d:\n$ %s\n%s",
			receipt.ExitCode, receipt.Command, receipt.Output))
	}
	writes := t.writeReport(state.Call)
	if dropped := slices.Concat(writes.LeftOut, writes.Untracked); len(dropped) > 0 {
		feedback = append(feedback, fmt.Sprintf("These were left out: %s. Only new test files that git does not ignore "+
			"are kept, so move what you have added to an existing file into a new one.", paths(dropped)))
	}
	return feedback
}

// acceptanceOf is a stage's tests as the record shows them or, with no stage, a supervised run's.
// It gives nil if no seat has tried to write any.
func (t *Texts) acceptanceOf(stage string) *build.Acceptance {
	suite, err := frozenTests(t.Folder, t.Spec, stage)
	t.keepError(err)
	if suite == nil {
		suite = t.refusedTests(stage)
	}
	if suite == nil {
		return nil
	}
	waiver, _ := run.Waived(t.Progress.Waivers, stage, suite.Check)
	suite.Released = cmp.Or(waiver.Reason, suite.Released)
	for _, question := range t.Progress.Questions {
		if question.Releases == suite.Check {
			suite.Questions = append(slices.Clip(suite.Questions), question)
		}
	}
	for _, b := range t.builds {
		suite.Restored = text.Union(suite.Restored, slices.DeleteFunc(slices.Clone(b.Restored), func(path string) bool {
			return !slices.Contains(suite.Paths(), path)
		}))
	}
	return suite
}

func (t *Texts) refusedTests(stage string) *build.Acceptance {
	b := t.buildOf(stage)
	if b == nil || b.Acceptance.Refusal == "" {
		before, _ := t.builtBefore(stage)
		if b == nil && before.Acceptance != nil && before.Acceptance.Refusal != "" {
			return new(*before.Acceptance)
		}
		return nil
	}
	state := b.Acceptance
	answer := t.answers[state.Call]
	return &build.Acceptance{
		Check: build.AcceptanceCheck(stage), Worker: state.Call.Worker, Summary: answer.Summary, Command: answer.Command,
		Refusal: state.Refusal, Before: read[*run.Receipt](t, state.Receipt),
	}
}

// restoredFeedback tells the executor which of its last changes were undone.
func (t *Texts) restoredFeedback(b *build.State) []string {
	if b.LastWork == nil || b.Violation != nil {
		return nil
	}
	restored := t.writeReport(*b.LastWork).Restored
	if len(restored) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The acceptance tests are frozen, so your changes to %s were undone. The rest of your "+
		"work is kept. If you think that a test is wrong, list it under wrongTests, and the user decides.", paths(restored))}
}

// acceptanceNotes say which of a call's changes were dropped for the sake of the acceptance tests.
func (t *Texts) acceptanceNotes(d record.Dispatch) []string {
	patch := t.Folder.Call(d.CallKey, store.LeftOutFile)
	switch {
	case d.Status != run.CallCompleted:
		return nil
	case len(d.Restored) > 0:
		return []string{fmt.Sprintf("%s changed frozen acceptance tests, and synod undid that: %s. The changes are in %s.",
			d.Worker, paths(d.Restored), patch)}
	case d.Kind == run.KindTests && len(d.LeftOut) > 0:
		return []string{fmt.Sprintf("Only the new test files of %s were kept. Its changes to %s are in %s.",
			d.Worker, paths(d.LeftOut), patch)}
	default:
		return nil
	}
}
