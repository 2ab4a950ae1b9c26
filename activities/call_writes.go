package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/agent/tools"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// CheckWrites holds the checkout to the call's write policy, and reports a violation.
// It leaves a reader's checkout clean.
func (a *Activities) CheckWrites(ctx context.Context, in agent.Call) (bool, error) {
	return withCall(ctx, a, in, func(c *call) (bool, error) {
		// The report is stored before the checkout is tidied, so that a retry finds the same.
		writes, errStored := store.ReadJSON[workspace.WriteReport](c.file(store.WriteReportFile))
		stored := errStored == nil
		checkout, err := c.checkout()
		if errors.Is(err, errLost) && stored {
			return len(writes.Violations) > 0, nil
		}
		if err != nil || c.native() { // the calling agent can be anywhere, so a clean checkout would prove nothing
			return false, err
		}
		if !stored {
			if writes, err = c.checkWrites(ctx, checkout); err != nil {
				return false, err
			}
		}
		violated := len(writes.Violations) > 0
		if c.Key.Kind.Access() == run.AccessWrite {
			return violated, nil
		}
		if err := checkout.Tidy(writes); err != nil {
			return violated, err
		}
		return violated, checkout.MarkClean(c.Run)
	})
}

func (c *call) checkWrites(ctx context.Context, checkout workspace.Checkout) (writes workspace.WriteReport, err error) {
	if !checkout.Holds(c.Commit) {
		errRecord := c.recordProblem("its checkout was gone before its writes could be checked")
		return writes, errors.Join(fmt.Errorf("the checkout was %w", errLost), errRecord)
	}
	if err := tools.Settle(ctx, c.file(store.CommandsDir)); err != nil {
		return writes, err
	}
	if c.Key.Kind.Access() == run.AccessWrite {
		writes, err = c.checkWriter(ctx, workspace.BuildCheckout{Checkout: checkout})
	} else {
		writes, err = checkout.CheckWrites(ctx)
	}
	if err != nil {
		return writes, err
	}
	err = c.storeWrites(ctx, &writes)
	return writes, err
}

// storeWrites keeps the work's tree and patch, and last the report, to which it adds the secrets in the work.
func (c *call) storeWrites(ctx context.Context, writes *workspace.WriteReport) (err error) {
	violated := len(writes.Violations) > 0
	if writes.Tree != "" {
		if err := c.source.Keep(ctx, c.folder, "work."+c.Key.Place(), writes.Tree, c.Commit+"^{tree}"); err != nil {
			return err
		}
	}
	if writes.Tree != "" && !violated {
		if writes.Leaks, err = c.findLeaks(ctx, *writes); err != nil {
			return err
		}
	}
	patchFile := store.ChangesFile
	if violated {
		patchFile = store.PatchFile
	}
	if len(writes.Patch) > 0 {
		if err := store.Write(c.file(patchFile), c.folder.Secrets().Patch(writes.Patch)); err != nil {
			return err
		}
	}
	return store.WriteJSON(c.file(store.WriteReportFile), writes)
}

// checkWriter captures an executor's work, without the new files that are to be left out.
func (c *call) checkWriter(
	ctx context.Context, checkout workspace.BuildCheckout,
) (writes workspace.WriteReport, err error) {
	setup, err := store.ReadOptional[run.SetupConfig](c.folder.Path(store.SetupFile))
	if err != nil {
		return writes, err
	}
	input, err := store.GetJSON[agent.CallInput](c.folder, c.Input)
	if err != nil {
		return writes, err
	}
	answer, err := store.ReadOptional[*agent.Answer](c.file(store.AnswerFile))
	if err != nil {
		return writes, err
	}
	writes, err = checkout.Capture(ctx, setup.Include)
	if err != nil || len(writes.Changed) == 0 || c.Key.Kind == run.KindProve { // SplitProof judges a prover's changes
		return writes, err
	}
	if c.Key.Kind == run.KindTests {
		err = c.keepTests(ctx, &writes, input, answer)
	} else {
		err = c.sortWork(ctx, &writes, input, answer)
	}
	if err == nil && len(writes.LeftOut)+len(writes.Restored) > 0 && len(writes.Violations) == 0 {
		writes.Tree, err = c.leaveOut(ctx, checkout, writes)
	}
	return writes, err
}

// sortWork holds an executor's changes to the frozen tests, the protected paths and its stage's paths.
func (c *call) sortWork(
	ctx context.Context, writes *workspace.WriteReport, input agent.CallInput, answer *agent.Answer,
) error {
	if err := c.restoreFrozen(ctx, writes, input); err != nil {
		return err
	}
	// Half of a move would be a deletion that nobody meant, so a moved file is not new.
	added, err := c.source.Added(ctx, c.Commit, writes.Tree)
	if err != nil {
		return err
	}
	sortChanges(writes, added, input, answer)
	return nil
}

// sortChanges sorts the changed paths into those that the stage allows, new files to leave out, and violations.
func sortChanges(writes *workspace.WriteReport, added []string, input agent.CallInput, answer *agent.Answer) {
	changed := writes.Changed
	writes.Changed = nil
	for _, path := range changed {
		switch {
		case pathglob.Matches(input.Protected, path):
			writes.Violations = append(writes.Violations, path)
		case mayChange(input, answer, path):
			writes.Changed = append(writes.Changed, path)
		case slices.Contains(added, path):
			writes.LeftOut = append(writes.LeftOut, path)
		default:
			writes.Violations = append(writes.Violations, path)
		}
	}
}

// mayChange allows any path to a call that gave no answer. That has had no chance to declare one; the next call will.
func mayChange(input agent.CallInput, answer *agent.Answer, path string) bool {
	if answer == nil || input.Stage == nil || pathglob.Matches(input.Stage.Paths, path) {
		return true
	}
	return plan.Reason(slices.Concat(input.OutOfPlan, answer.OutOfPlan), path) != ""
}

// leaveOut returns the tree with the permitted changes alone, and stores the rest as a patch.
func (c *call) leaveOut(
	ctx context.Context, checkout workspace.BuildCheckout, writes workspace.WriteReport,
) (string, error) {
	tree, err := checkout.Narrow(ctx, c.Commit, writes.Tree, writes.Changed)
	if err != nil {
		return "", err
	}
	patch, err := c.source.Patch(ctx, tree, writes.Tree)
	if err != nil {
		return "", err
	}
	return tree, store.Write(c.file(store.LeftOutFile), c.folder.Secrets().Patch(patch))
}
