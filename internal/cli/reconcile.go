package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/handoff/reconcile"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/workspace"
)

type reconcileOptions struct {
	task, base string
	assume     map[string]string
	apply      bool
}

func newReconcileCommand(a *app) *cobra.Command {
	var o reconcileOptions
	cmd := &cobra.Command{
		Use:   "reconcile --task KEY",
		Short: "Repair a task's ledger after a rebase, an amend, a squash merge or a deleted branch",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.reconcile(cmd.Context(), o) },
	}
	cmd.Flags().StringVar(&o.task, "task", "", "the task's `KEY`")
	cmd.Flags().StringVar(&o.base, "base", "",
		"the `BRANCH` that the work goes into (default: the remote's default branch)")
	cmd.Flags().StringToStringVar(&o.assume, "assume", nil,
		"say what became of a stage, where synod cannot tell: `STAGE=merged|lost|unsent`")
	cmd.Flags().BoolVar(&o.apply, "apply", false, "make the repairs; without it they are only shown")
	return a.jsonFlag(cmd)
}

func (a *app) reconcile(ctx context.Context, o reconcileOptions) error {
	if o.task == "" {
		return fault.Usage("no task is named").Next("add --task KEY; `synod task list` has the keys")
	}
	source, err := a.Source(ctx)
	if err != nil {
		return err
	}
	tasks, _, err := a.tasks(ctx)
	if err != nil {
		return err
	}
	t, err := tasks.Find(o.task)
	if err != nil {
		return err
	}
	standing, err := tasks.Standing(t, nil)
	if err != nil {
		return err
	}
	ledger := slices.DeleteFunc(standing.Stages, func(e task.Entry) bool { return e.State != build.StageVerified })
	if err := checkAssumptions(o.assume, ledger); err != nil {
		return err
	}
	base, err := baseTip(ctx, source, o.base)
	if err != nil {
		return err
	}
	var findings run.List[reconcile.Finding]
	var corrections []task.Correction
	for _, entry := range ledger {
		f := reconcile.Stage(ctx, source, entry, base, o.assume[entry.ID])
		findings = append(findings, f)
		if f.Correction != nil {
			corrections = append(corrections, *f.Correction)
		}
		if o.apply && f.Restore != "" {
			err = errors.Join(err, source.SetBranch(ctx, f.Restore, entry.Commit))
		}
	}
	if o.apply {
		err = errors.Join(err, tasks.Correct(ctx, t.Key, corrections))
	}
	if err != nil {
		return err
	}
	return a.printFindings(findings, o.apply)
}

func checkAssumptions(assumed map[string]string, verified []task.Entry) error {
	words := []string{reconcile.AssumeMerged, reconcile.AssumeLost, reconcile.AssumeUnsent}
	for stage, word := range assumed {
		isStage := slices.ContainsFunc(verified, func(e task.Entry) bool { return e.ID == stage })
		if !isStage || !slices.Contains(words, word) {
			return fault.Usage("--assume %s=%s names no verified stage, or no known word", stage, word).
				Next("see `synod reconcile --help`")
		}
	}
	return nil
}

// baseTip asks the remote where there is one, since that is where pull requests are merged.
func baseTip(ctx context.Context, source workspace.Source, branch string) (string, error) {
	if target, _, err := source.Remotes(ctx); err == nil {
		_, tip, err := source.FetchBase(ctx, target, branch)
		return tip, err
	}
	return source.BaseTip(ctx, branch)
}

func (a *app) printFindings(findings run.List[reconcile.Finding], applied bool) error {
	if a.json {
		if err := printJSON(a, findings); err != nil {
			return err
		}
	}
	code := ExitOK
	for _, f := range findings {
		if !a.json {
			a.Print("Stage %s %s", f.Stage, f.Says)
		}
		if f.Asks {
			a.Say("Next: say so with --assume %s=…", f.Stage)
			code = ExitWaiting
		}
	}
	repairs := func(f reconcile.Finding) bool { return f.Correction != nil || f.Restore != "" }
	if !applied && slices.ContainsFunc(findings, repairs) {
		a.Say("Nothing was changed. Next: add --apply")
	}
	return code
}
