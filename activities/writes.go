package activities

import (
	"cmp"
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

// CheckWrites holds the checkout to the call's write policy, and reports a violation. It leaves a reader's checkout clean.
func (a *Activities) CheckWrites(ctx context.Context, in agent.Call) (bool, error) {
	return withCall(ctx, a, in, func(c *call) (bool, error) {
		checkout, err := c.checkout()
		if audit, errStored := store.ReadJSON[workspace.WriteReport](c.file(store.AuditFile)); errors.Is(err, errLost) && errStored == nil {
			return len(audit.Violations) > 0, nil
		}
		if err != nil || c.native() { // the calling agent can be anywhere, so a clean checkout would prove nothing
			return false, err
		}
		// The result is stored before the evidence is tidied away, so that a retry finds the same.
		audit, err := store.ReadJSON[workspace.WriteReport](c.file(store.AuditFile))
		if err != nil {
			if audit, err = c.checkWrites(ctx, checkout); err != nil {
				return false, err
			}
		}
		if c.Key.Kind.Access() != run.AccessWrite {
			if err = checkout.Tidy(audit); err == nil {
				err = checkout.Vouch(c.Run)
			}
		}
		return len(audit.Violations) > 0, err
	})
}

func (c *call) checkWrites(ctx context.Context, checkout workspace.Checkout) (audit workspace.WriteReport, err error) {
	if !checkout.Holds(c.Commit) {
		return audit, errors.Join(fmt.Errorf("the checkout was %w", errLost), c.explain("its checkout was gone before it could be audited"))
	}
	if err := tools.Settle(ctx, c.file(store.CommandsDir)); err != nil {
		return audit, err
	}
	if c.Key.Kind.Access() == run.AccessWrite {
		audit, err = c.checkWriter(ctx, workspace.BuildCheckout{Checkout: checkout})
	} else {
		audit, err = checkout.CheckWrites(ctx)
	}
	if err == nil && audit.Tree != "" {
		err = c.source.Keep(ctx, c.folder, "work."+c.Key.Place(), audit.Tree, c.Commit+"^{tree}")
	}
	if err == nil && audit.Tree != "" && len(audit.Violations) == 0 {
		audit.Leaks, err = c.findLeaks(ctx, audit)
	}
	patch := store.ChangesFile
	if len(audit.Violations) > 0 {
		patch = store.PatchFile
	}
	if err == nil && len(audit.Patch) > 0 {
		err = store.Write(c.file(patch), c.folder.Secrets().Patch(audit.Patch))
	}
	if err != nil {
		return audit, err
	}
	return audit, store.WriteJSON(c.file(store.AuditFile), audit)
}

// checkWriter parts the changes into those that the stage allows, new files to leave out, and violations.
// A call that gave no answer has had no chance to declare any; the call that follows it will.
func (c *call) checkWriter(ctx context.Context, checkout workspace.BuildCheckout) (workspace.WriteReport, error) {
	setup, errFurnishing := store.ReadOptional[run.SetupConfig](c.folder.Path(store.SetupFile))
	input, errDocket := store.GetJSON[agent.CallInput](c.folder, c.Input)
	answer, errAnswer := store.ReadOptional[*agent.Answer](c.file(store.AnswerFile))
	audit, errCapture := checkout.Capture(ctx, setup.Include)
	if err := cmp.Or(errFurnishing, errDocket, errAnswer, errCapture); err != nil {
		return audit, err
	}
	if len(audit.Changed) == 0 {
		return audit, nil
	}
	// Half of a move would be a deletion that nobody meant, so a moved file is not new.
	added, err := c.source.Added(ctx, c.Commit, audit.Tree)
	if err != nil {
		return audit, err
	}
	changed := audit.Changed
	audit.Changed = nil
	for _, path := range changed {
		switch {
		case pathglob.Matches(input.Protected, path):
			audit.Violations = append(audit.Violations, path)
		case mayChange(input, answer, path):
			audit.Changed = append(audit.Changed, path)
		case slices.Contains(added, path):
			audit.LeftOut = append(audit.LeftOut, path)
		default:
			audit.Violations = append(audit.Violations, path)
		}
	}
	if len(audit.LeftOut) > 0 && len(audit.Violations) == 0 {
		audit.Tree, err = c.leaveOut(ctx, checkout, audit)
	}
	return audit, err
}

func mayChange(input agent.CallInput, answer *agent.Answer, path string) bool {
	if answer == nil || input.Stage == nil || pathglob.Matches(input.Stage.Paths, path) {
		return true
	}
	return plan.Reason(slices.Concat(input.OutOfPlan, answer.OutOfPlan), path) != ""
}

// leaveOut returns the tree with the permitted changes alone, and stores the rest as a patch.
func (c *call) leaveOut(ctx context.Context, checkout workspace.BuildCheckout, audit workspace.WriteReport) (string, error) {
	tree, err := checkout.Narrow(ctx, c.Commit, audit.Tree, audit.Changed)
	if err != nil {
		return "", err
	}
	patch, err := c.source.Patch(ctx, tree, audit.Tree)
	if err != nil {
		return "", err
	}
	return tree, store.Write(c.file(store.LeftOutFile), c.folder.Secrets().Patch(patch))
}
