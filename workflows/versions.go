package workflows

import "go.temporal.io/sdk/workflow"

// hasChange is false while a history that was recorded before the change with that id is replayed.
func hasChange(ctx workflow.Context, id string) bool {
	return workflow.GetVersion(ctx, id, workflow.DefaultVersion, 1) == 1
}

// keepsHistoryShort is false in a history that began under a release which published after every step, and whose
// children asked the root before every call. The runner asks it first of all, so it holds for a whole history or not at
// all.
func keepsHistoryShort(ctx workflow.Context) bool {
	return hasChange(ctx, "short-history")
}

// hasOlderChange is hasChange for the changes that came before keepsHistoryShort, and for no later one.
// A history which has that has them all, and so needs no marker for each.
func hasOlderChange(ctx workflow.Context, id string) bool {
	return keepsHistoryShort(ctx) || hasChange(ctx, id)
}

// markWaitForFix keeps the version marker that older histories have here. No release lacks it, so it has no branch.
func markWaitForFix(ctx workflow.Context) {
	if !keepsHistoryShort(ctx) {
		workflow.GetVersion(ctx, "wait-for-mending", 1, 1)
	}
}
