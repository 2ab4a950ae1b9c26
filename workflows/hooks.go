package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/build"
)

// maxRewrites is how often a hook's edits replace one attempt's commit. Some hooks never stop editing.
const maxRewrites = 2

// keepsHookEdits reports whether the next hook's edits are to go into the commit.
func (b builder) keepsHookEdits() bool {
	return b.Build.Commit != "" && b.Build.Rewritten < maxRewrites
}

// takeRewrite notes a hook's edits, and reports whether they have made a new commit, which has no receipts yet.
func (b builder) takeRewrite(ctx workflow.Context, result build.CheckResult) bool {
	rewrite := result.Rewrite
	if rewrite == nil {
		return false
	}
	b.Build.NoteHookEdits(result.Check, *rewrite)
	if rewrite.Commit == "" || !hasOlderChange(ctx, "keep-hook-edits") {
		return false
	}
	replaced, rewritten := b.Build.Commit, b.Build.Rewritten+1
	b.Build.Earlier = append(slices.Clip(b.Build.Earlier), result.File)
	b.Build.MoveTo(rewrite.Commit)
	b.Build.Rewritten = rewritten
	if b.Build.Purpose == build.OfContract {
		b.Result = rewrite.Commit
		b.Supervision.Tree = rewrite.Tree
	}
	b.branch(ctx, rewrite.Commit, replaced)
	b.changed()
	return true
}
