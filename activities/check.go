package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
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
}

// CheckList is the answer: the ids of the checks and criteria, and files with the rest.
type CheckList struct {
	Checks   []string `json:"checks,omitempty"`
	Commands run.Ref  `json:"commands"`
	Criteria []string `json:"criteria,omitempty"`
	Suspects run.Ref  `json:"suspects"`
	// Objections are the ids of what earlier runs hold against the commit's Tree.
	Tree       string   `json:"tree,omitempty"`
	Objections []string `json:"objections,omitempty"`
}

// ListChecks lists a commit's checks and criteria, and the changes that could make a check pass for nothing.
func (a *Activities) ListChecks(ctx context.Context, in CheckListRequest) (list CheckList, err error) {
	folder := a.Home.Run(in.Run)
	spec, errSpec := folder.Spec()
	option, errOption := folder.Option(in.Approval)
	contract, errContract := store.GetJSON[supervise.Contract](folder, in.Contract)
	if err := cmp.Or(errSpec, errOption, errContract); err != nil {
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
	checks, criteria := plan.Demands(spec, option, in.Purpose, in.Stage)
	if in.Purpose == build.OfContract {
		checks, criteria = contract.Demands()
	}
	if in.Purpose == build.OfStage {
		checks = slices.DeleteFunc(checks, func(c build.Check) bool {
			return len(c.Paths) > 0 && !slices.ContainsFunc(files, func(f workspace.FileDiff) bool {
				return pathglob.Matches(c.Paths, f.Path) || pathglob.Matches(c.Paths, f.OldPath)
			})
		})
	}
	if in.Purpose == build.OfStage || in.Purpose == build.OfContract { // hooks go first, since they may rewrite the commit
		checks = append(hookChecks(spec.Build.Hooks, in.Commit), checks...)
	}
	for _, check := range checks {
		list.Checks = append(list.Checks, check.ID())
	}
	for _, criterion := range criteria {
		list.Criteria = append(list.Criteria, criterion.ID)
	}
	if in.Purpose != build.OfBaseline {
		list.Objections = plan.ObjectionsTo(spec.Build.Rejections, list.Tree, criteria).IDs()
	}
	var errCommands, errSuspects error
	list.Commands, errCommands = store.PutByContent(folder, store.CallInputsDir, checks)
	list.Suspects, errSuspects = storeSuspects(folder, files, checks)
	return list, errors.Join(errCommands, errSuspects)
}

// CheckRequest names one of a survey's checks.
type CheckRequest struct {
	Step
	Commands run.Ref `json:"commands"`
	Index    int     `json:"index"`
	// Again means that it has just failed.
	Again bool `json:"again,omitempty"`
	// KeepEdits asks for a new commit if the check is a hook and rewrites files.
	KeepEdits bool `json:"keepEdits,omitempty"`
}

// Check runs a command in the workshop that Setup has just restored, and stores the receipt.
func (a *Activities) Check(ctx context.Context, in CheckRequest) (build.CheckResult, error) {
	return withStep(ctx, a, in.Step, func(s *step) (build.CheckResult, error) {
		checks, err := store.GetJSON[[]build.Check](s.folder, in.Commands)
		if err != nil {
			return build.CheckResult{}, err
		}
		check := checks[in.Index]
		if !s.job.Defined() && !s.checkout.Holds(s.Commit) {
			return build.CheckResult{}, fmt.Errorf("the checkout was %w", errLost)
		}
		if check.Hook && !s.job.Defined() {
			if err := s.checkout.Stage(s.Base); err != nil {
				return build.CheckResult{}, err
			}
		}
		exit, err := s.shell(ctx, check, false)
		if err != nil {
			return build.CheckResult{}, err
		}
		receipt := receiptOf(check.Run, s.Commit, s.job, exit)
		receipt.Check, receipt.Stage, receipt.Flaky = check.ID(), s.Stage, in.Again && receipt.ExitCode == 0
		receipt.Command = s.folder.Secrets().Text(receipt.Command)
		proof := build.CheckResult{Check: check.ID(), Passed: receipt.ExitCode == 0, Flaky: receipt.Flaky, Hook: check.Hook}
		proof.File, err = store.PutJSON(s.folder, s.file(receiptFile), receipt)
		if err == nil && check.Hook {
			proof.Rewrite, err = s.hookEdits(ctx, in.KeepEdits)
		}
		return proof, err
	})
}

const (
	receiptFile = "receipt.json"
	receiptTail = 4000
)

// receiptOf gives a command that did not exit by itself the code -1.
func receiptOf(command, commit string, job proc.Folder, exit proc.Exit) run.Receipt {
	receipt := run.Receipt{
		Command: command, Commit: commit, ExitCode: exit.Code, TimedOut: exit.Ending == proc.TimedOut, Sandbox: run.Unconfined,
		Output: strings.ToValidUTF8(proc.Tail(job.Stdout(), receiptTail)+proc.Tail(job.Stderr(), receiptTail)+exit.Detail, "\ufffd"),
	}
	if exit.Ending != proc.Exited {
		receipt.ExitCode = -1
	}
	if defined, err := job.Job(); err == nil && defined.Sandbox != nil {
		receipt.Sandbox = defined.Sandbox.Mechanism
	}
	return receipt
}
