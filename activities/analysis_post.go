package activities

import (
	"context"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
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
	code, err := pullCode(ctx, folder, spec, settled.Findings)
	if err != nil {
		return "", err
	}
	site, err := forge.Open(ctx, spec.Pull.Repo, shell)
	if err != nil {
		return "", err
	}
	review := report.WithReplies(report.PullReview(settled, spec.Policy.FailOn, code), settled, spec.Pull)
	review.Memory = *lineage.Memory(settled, spec.Policy.FailOn)
	review.Memory.Dismissed = spec.Pull.Dismissed
	return site.Publish(ctx, spec.Pull.Number, review)
}

// pullCode reads the fixes from git, since a proof's patch may be cut, and shows neither a CR nor a secret.
func pullCode(
	ctx context.Context, folder store.Folder, spec *frozen.Spec, findings []analysis.Finding,
) (report.PullCode, error) {
	code := report.PullCode{Patches: map[string]string{}, Fixes: map[string]workspace.Edit{}}
	source := workspace.OpenFor(folder, spec.Repository)
	files, err := source.FileDiffs(ctx, spec.Base(), spec.Snapshot.Commit)
	if err != nil {
		return code, err
	}
	for _, file := range files {
		if !file.Converted { // the forge shows no lines of it to comment on
			code.Patches[file.Path] = file.Patch
		}
	}
	for _, f := range findings {
		if !f.Proven() {
			continue
		}
		// A fix that cannot be read is still shown as a diff.
		edit, isSole, err := source.SoleEdit(ctx, f.Proof.TestsCommit, f.Proof.Commit)
		_, hasSecret := folder.Secrets().Find([]byte(edit.After))
		if err == nil && isSole && !hasSecret {
			code.Fixes[f.ID] = edit
		}
	}
	return code, nil
}
