package activities

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/workspace"
)

// storeSuspects lists the changes that could make one of the checks pass falsely, after those that are known already.
func storeSuspects(
	folder store.Folder, files []workspace.FileDiff, checks []build.Check, suspects ...string,
) (run.Ref, error) {
	// The search for conflict markers names the very files that are meant to change.
	checks = slices.DeleteFunc(slices.Clone(checks), func(c build.Check) bool { return c.Name == build.MarkersCheck })
	for _, file := range files {
		suspect := plan.Suspect(file.Path, file.OldPath, file.Patch, plan.Commands(checks))
		if suspect != "" {
			suspects = append(suspects, suspect)
		}
	}
	return store.PutByContent(folder, store.CallInputsDir, suspects)
}

// suspectsOfTurn is for a supervised run, whose work stays on its branch even if it is never checked.
func suspectsOfTurn(ctx context.Context, texts *recorder.Texts) (run.Ref, error) {
	current := texts.Progress.Build
	contract, err := store.GetJSON[supervise.Contract](texts.Folder, texts.Progress.Supervision.Contract)
	if err != nil {
		return run.Ref{}, err
	}
	files, err := workspace.OpenFor(texts.Folder, texts.Spec.Repository).FileDiffs(ctx, current.Base, current.Head())
	if err != nil {
		return run.Ref{}, err
	}
	return storeSuspects(texts.Folder, files, contract.Checks)
}
