package activities

import (
	"cmp"
	"context"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/acceptance"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// CheckListRequest asks what a commit is to be held to.
type CheckListRequest struct {
	Run      string          `json:"run"`
	Purpose  build.Purpose   `json:"purpose"`
	Stage    string          `json:"stage,omitempty"`
	Base     string          `json:"base"`
	Commit   string          `json:"commit"`
	Approval *build.Approval `json:"approval,omitempty"`
	Contract run.Ref         `json:"contract,omitzero"`
	// Releases are the waivers of acceptance tests.
	Releases []run.Waiver `json:"releases,omitempty"`
}

// CheckList is the answer: the ids of the checks and criteria, and files with the rest.
type CheckList struct {
	Checks   []string `json:"checks,omitempty"`
	Commands run.Ref  `json:"commands"`
	Criteria []string `json:"criteria,omitempty"`
	Suspects run.Ref  `json:"suspects"`
	// OutOfScope are the ids of the rules that are not among Criteria, since the commit changes none of their paths.
	OutOfScope []string `json:"outOfScope,omitempty"`
	// Objections are the ids of what earlier runs hold against the commit's Tree.
	Tree       string   `json:"tree,omitempty"`
	Objections []string `json:"objections,omitempty"`
	// Titles has the start of the command of each check that has no name, and whose id is therefore a digest.
	Titles map[string]string `json:"titles,omitempty"`
}

// Title is what the Web UI's timeline calls a check.
func (l CheckList) Title(index int) string { return cmp.Or(l.Titles[l.Checks[index]], l.Checks[index]) }

const maxCheckTitle = 60

func checkTitles(checks []build.Check, secrets secret.Mask) map[string]string {
	titles := map[string]string{}
	for _, check := range checks {
		if check.Name == "" {
			titles[check.ID()] = text.Clip(text.Line(secrets.Text(check.Run)), maxCheckTitle)
		}
	}
	return titles
}

// ListChecks lists a commit's checks and criteria, and the changes that could make a check pass falsely.
func (a *Activities) ListChecks(ctx context.Context, in CheckListRequest) (list CheckList, err error) {
	folder := a.Home.Run(in.Run)
	spec, err := folder.Spec()
	if err != nil {
		return list, err
	}
	checks, criteria, err := demandsOf(folder, spec, in)
	if err != nil {
		return list, err
	}
	held, due, err := acceptanceTestsOf(folder, spec, in)
	if err != nil {
		return list, err
	}
	source := workspace.OpenFor(folder, spec.Repository)
	files, err := source.FileDiffs(ctx, in.Base, in.Commit)
	if err != nil {
		return list, err
	}
	if list.Tree, err = source.Tree(ctx, in.Commit); err != nil {
		return list, err
	}
	if in.Purpose == build.OfStage {
		checks = checksFor(checks, files)
	}
	if in.Purpose == build.OfStage || in.Purpose == build.OfContract { // hooks go first, since they may rewrite the commit
		checks = append(hookChecks(spec.Build.Hooks, in.Commit, acceptance.Frozen(held)), checks...)
	}
	checks = append(checks, acceptance.Checks(due)...)
	for _, check := range checks {
		list.Checks = append(list.Checks, check.ID())
	}
	list.Titles = checkTitles(checks, folder.Secrets())
	list.Criteria, list.OutOfScope = criteriaFor(spec, criteria, files)
	if spec.Policy.RequireProof && in.Purpose != build.OfResult { // an earlier run's verifier may have failed it
		criteria = append(criteria, build.ProofCriterion)
	}
	if in.Purpose != build.OfBaseline {
		list.Objections = plan.ObjectionsTo(spec.Build.Rejections, list.Tree, criteria).IDs()
	}
	if list.Commands, err = store.PutByContent(folder, store.CallInputsDir, checks); err != nil {
		return list, err
	}
	altered, err := alteredTests(ctx, source, in.Commit, held)
	if err != nil {
		return list, err
	}
	dropped, err := droppedInMerge(ctx, source, spec, in.Commit)
	if err != nil {
		return list, err
	}
	// A command of acceptance tests names their files, which the executor did not write.
	list.Suspects, err = storeSuspects(folder, files, checks[:len(checks)-len(due)], append(altered, dropped...)...)
	return list, err
}

// demandsOf reads the checks and criteria from a supervised run's contract, or else from the spec and the plan.
func demandsOf(folder store.Folder, spec *frozen.Spec, in CheckListRequest) ([]build.Check, []run.Rule, error) {
	if in.Purpose == build.OfContract {
		contract, err := store.GetJSON[supervise.Contract](folder, in.Contract)
		if err != nil {
			return nil, nil, err
		}
		checks, criteria := contract.Demands()
		return checks, criteria, nil
	}
	option, err := folder.Option(in.Approval)
	if err != nil {
		return nil, nil, err
	}
	checks, criteria := plan.Demands(spec, option, in.Purpose, in.Stage)
	return checks, criteria, nil
}

// criteriaFor sets the rules apart whose paths the work has not changed, whatever its plan has declared.
// A fix may be of work that broke such a rule, and with no change the code is judged as a whole, so these keep all.
func criteriaFor(spec *frozen.Spec, criteria []run.Rule, files []workspace.FileDiff) (due, outOfScope []string) {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Paths()...)
	}
	if len(paths) > 0 && spec.Type.Name != run.TypeFix {
		outOfScope = run.CriteriaOutOfScope(criteria, paths)
	}
	for _, criterion := range criteria {
		if !slices.Contains(outOfScope, criterion.ID) {
			due = append(due, criterion.ID)
		}
	}
	return due, outOfScope
}

// checksFor drops the checks that are limited to paths which the change does not touch.
func checksFor(checks []build.Check, files []workspace.FileDiff) []build.Check {
	return slices.DeleteFunc(checks, func(c build.Check) bool {
		touched := func(f workspace.FileDiff) bool {
			return pathglob.Matches(c.Paths, f.Path) || pathglob.Matches(c.Paths, f.OldPath)
		}
		return len(c.Paths) > 0 && !slices.ContainsFunc(files, touched)
	})
}

// CheckRequest names one check of a CheckList.
type CheckRequest struct {
	Step
	Commands run.Ref `json:"commands"`
	Index    int     `json:"index"`
	// Again means that it has just failed.
	Again bool `json:"again,omitempty"`
	// KeepEdits asks for a new commit if the check is a hook and rewrites files.
	KeepEdits bool `json:"keepEdits,omitempty"`
}

// Check runs a command in the build checkout that Setup has just restored, and stores the receipt.
func (a *Activities) Check(ctx context.Context, in CheckRequest) (build.CheckResult, error) {
	return withStep(ctx, a, in.Step, func(s *step) (build.CheckResult, error) {
		checks, err := store.GetJSON[[]build.Check](s.folder, in.Commands)
		if err != nil {
			return build.CheckResult{}, err
		}
		check := checks[in.Index]
		if !s.job.Defined() {
			if err := s.prepareCheck(ctx, check); err != nil {
				return build.CheckResult{}, err
			}
		}
		exit, err := s.runCommand(ctx, check, false)
		if err != nil {
			return build.CheckResult{}, err
		}
		receipt := receiptOf(check.Run, s.Commit, s.job, exit)
		receipt.Check = check.ID()
		receipt.Stage = s.Stage
		if check.RunsAcceptanceTests() {
			receipt.Tests = new(acceptance.Reading(check, readTests(s.job, exit)))
		}
		if retest, isRetest := s.spec.Build.Retest(check.ID()); isRetest {
			receipt.Tests = new(retest.Judge(readSandboxedTests(s.job, exit).Named().TestResult, in.Again))
		}
		receipt.Flaky = in.Again && receipt.Passed()
		receipt.Command = s.folder.Secrets().Text(receipt.Command)
		proof := build.CheckResult{Check: check.ID(), Passed: receipt.Passed(), Flaky: receipt.Flaky, Hook: check.Hook}
		proof.File, err = store.PutJSON(s.folder, s.file(receiptFile), receipt)
		if err == nil && check.Hook {
			proof.Rewrite, err = s.hookEdits(ctx, check, in.KeepEdits)
		}
		return proof, err
	})
}

func (s *step) prepareCheck(ctx context.Context, check build.Check) error {
	if err := s.requireCheckout(); err != nil {
		return err
	}
	retest, isRetest := s.spec.Build.Retest(check.ID())
	switch {
	case check.Hook:
		return s.checkout.Stage(s.Base)
	case isRetest:
		return s.defineRetest(ctx, retest)
	default:
		return nil
	}
}
