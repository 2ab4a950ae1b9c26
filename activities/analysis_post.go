package activities

import (
	"context"

	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Settled is a review's state as it will close.
type Settled struct {
	Run   string  `json:"run"`
	State run.Ref `json:"state"`
}

// PostReview publishes a review on its pull request, and returns its address.
func (a *Activities) PostReview(ctx context.Context, in Settled) (string, error) {
	folder := a.Home.Run(in.Run)
	spec, err := folder.Spec()
	if err != nil {
		return "", err
	}
	shell, err := ownShell(folder)
	if err != nil {
		return "", err
	}
	progress, err := store.GetJSON[*state.Progress](folder, in.State)
	if err != nil {
		return "", err
	}
	settled, err := recorder.Preview(folder, progress)
	if err != nil {
		return "", err
	}
	files, err := workspace.OpenFor(folder, spec.Repository).FileDiffs(ctx, spec.Base(), spec.Snapshot.Commit)
	if err != nil {
		return "", err
	}
	github, err := forge.Open(ctx, spec.Pull.Repo, shell)
	if err != nil {
		return "", err
	}
	patches := map[string]string{}
	for _, file := range files {
		if !file.Converted { // the forge shows no lines of it to comment on
			patches[file.Path] = file.Patch
		}
	}
	review := report.PullReview(settled, spec.Policy.FailOn, patches)
	review.Memory = *lineage.Memory(settled, spec.Policy.FailOn)
	return github.Publish(ctx, spec.Pull.Number, review)
}
