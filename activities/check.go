package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// SurveyOrder asks what a commit is to be held to.
type SurveyOrder struct {
	Run      string        `json:"run"`
	Purpose  run.Purpose   `json:"purpose"`
	Stage    string        `json:"stage,omitempty"`
	Base     string        `json:"base"`
	Commit   string        `json:"commit"`
	Approval *run.Approval `json:"approval,omitempty"`
	Contract run.Ref       `json:"contract,omitzero"`
}

// Survey is the answer: the ids of the checks and criteria, and files with the rest.
type Survey struct {
	Checks   []string `json:"checks,omitempty"`
	Commands run.Ref  `json:"commands"`
	Criteria []string `json:"criteria,omitempty"`
	Suspects run.Ref  `json:"suspects"`
	// Objections are the ids of what earlier runs hold against the commit's Tree.
	Tree       string   `json:"tree,omitempty"`
	Objections []string `json:"objections,omitempty"`
}

// Survey lists a commit's checks and criteria, and the changes that could make a check pass for nothing.
func (a *Activities) Survey(ctx context.Context, in SurveyOrder) (survey Survey, err error) {
	folder := a.Home.Run(in.Run)
	spec, errSpec := folder.Spec()
	option, errOption := folder.Option(in.Approval)
	contract, errContract := store.GetJSON[run.Contract](folder, in.Contract)
	if err := cmp.Or(errSpec, errOption, errContract); err != nil {
		return survey, err
	}
	source := workspace.OpenFor(folder, spec.Repository)
	files, err := source.FileDiffs(ctx, in.Base, in.Commit)
	if err != nil {
		return survey, err
	}
	if survey.Tree, err = source.Tree(ctx, in.Commit); err != nil {
		return survey, err
	}
	checks, criteria := plan.Demands(spec, option, in.Purpose, in.Stage)
	if in.Purpose == run.OfContract {
		checks, criteria = contract.Demands()
	}
	if in.Purpose == run.OfStage {
		checks = slices.DeleteFunc(checks, func(c run.Check) bool {
			return len(c.Paths) > 0 && !slices.ContainsFunc(files, func(f workspace.FileDiff) bool {
				return plan.Matches(c.Paths, f.Path) || plan.Matches(c.Paths, f.OldPath)
			})
		})
	}
	if in.Purpose == run.OfStage || in.Purpose == run.OfContract { // hooks go first, since they may rewrite the commit
		checks = append(hookChecks(spec.Works.Hooks, in.Commit), checks...)
	}
	for _, check := range checks {
		survey.Checks = append(survey.Checks, check.ID())
	}
	for _, criterion := range criteria {
		survey.Criteria = append(survey.Criteria, criterion.ID)
	}
	if in.Purpose != run.OfBaseline {
		survey.Objections = plan.ObjectionsTo(spec.Works.Rejections, survey.Tree, criteria).IDs()
	}
	var errCommands, errSuspects error
	survey.Commands, errCommands = store.PutByContent(folder, store.DocketsDir, checks)
	survey.Suspects, errSuspects = storeSuspects(folder, files, checks)
	return survey, errors.Join(errCommands, errSuspects)
}

// CheckOrder names one of a survey's checks.
type CheckOrder struct {
	Site
	Commands run.Ref `json:"commands"`
	Index    int     `json:"index"`
	// Again means that it has just failed.
	Again bool `json:"again,omitempty"`
	// KeepEdits asks for a new commit if the check is a hook and rewrites files.
	KeepEdits bool `json:"keepEdits,omitempty"`
}

// Check runs a command in the workshop that Setup has just restored, and stores the receipt.
func (a *Activities) Check(ctx context.Context, in CheckOrder) (run.Proof, error) {
	return withSite(ctx, a, in.Site, func(s *site) (run.Proof, error) {
		checks, err := store.GetJSON[[]run.Check](s.folder, in.Commands)
		if err != nil {
			return run.Proof{}, err
		}
		check := checks[in.Index]
		if !s.job.Defined() && !s.workshop.Holds(s.Commit) {
			return run.Proof{}, fmt.Errorf("the checkout was %w", errLost)
		}
		if check.Hook && !s.job.Defined() {
			if err := s.workshop.Stage(s.Base); err != nil {
				return run.Proof{}, err
			}
		}
		exit, err := s.shell(ctx, check, false)
		if err != nil {
			return run.Proof{}, err
		}
		receipt := receiptOf(check.Run, s.Commit, s.job, exit)
		receipt.Check, receipt.Stage, receipt.Flaky = check.ID(), s.Stage, in.Again && receipt.ExitCode == 0
		receipt.Command = s.folder.Secrets().Text(receipt.Command)
		proof := run.Proof{Check: check.ID(), Passed: receipt.ExitCode == 0, Flaky: receipt.Flaky, Hook: check.Hook}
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
	if defined, err := job.Job(); err == nil && defined.Fence != nil {
		receipt.Sandbox = defined.Fence.Mechanism
	}
	return receipt
}
