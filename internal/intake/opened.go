package intake

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// openedWork is the commit with all that the user has in the worktree which `synod open` made of a failed stage.
// It is empty if there is no such worktree, or if that has only the stage's base.
func (d *draft) openedWork(ctx context.Context, failed build.StageRecord) (string, error) {
	dir := d.Home.Opened(failed.Run, failed.ID)
	if !workspace.HasWorktree(dir) {
		d.noteOlderWorktree(failed)
		return "", nil
	}
	index := d.folder.Path(store.ReplayIndexFile)
	edits, err := d.Source.InWorktree(dir).Snapshot(ctx, index, d.Home.Dir)
	if err := errors.Join(err, store.Remove(index)); err != nil {
		return "", fault.Usage("your edits of stage %s cannot be read: %w", failed.ID, err).
			Next("repair or delete the worktree %s", dir)
	}
	stageCommit := cmp.Or(failed.Commit, failed.Base)
	if !d.Source.Descends(ctx, edits.Head, failed.Base) && !d.Source.Descends(ctx, edits.Head, stageCommit) {
		return "", fault.Usage("the worktree %s no longer builds on the work of stage %s", dir, failed.ID).
			Next("reset it to %.10s, or delete it", stageCommit)
	}
	if d.Source.SameTree(ctx, edits.Commit, failed.Base) {
		return "", nil
	}
	d.note("Stage %s continues from your worktree as it was when this run started. "+
		"`git worktree remove --force %s` deletes that.", failed.ID, dir)
	for _, omitted := range edits.Omitted {
		d.note("%s in that worktree is left out: %s.", omitted.Path, omitted.Reason)
	}
	if edits.Commit == edits.Head {
		return edits.Head, nil
	}
	return d.commitEdits(ctx, failed, edits.Commit)
}

// noteOlderWorktree warns a user who may have gone on editing the worktree of the stage's last failure but one.
func (d *draft) noteOlderWorktree(failed build.StageRecord) {
	for _, rec := range slices.Backward(d.history) {
		if dir := d.Home.Opened(rec.ID, failed.ID); workspace.HasWorktree(dir) {
			d.note("Your worktree %s is not used, since run %s has worked on stage %s after it. "+
				"To edit that work, use `synod open %[2]s --stage %[3]s`.", dir, failed.Run, failed.ID)
			return
		}
	}
}

// commitEdits makes the stage's one commit from a snapshot, which itself must never be pushed.
func (d *draft) commitEdits(ctx context.Context, failed build.StageRecord, snapshot string) (string, error) {
	tree, err := d.Source.Tree(ctx, snapshot)
	if err != nil {
		return "", err
	}
	if d.DryRun {
		return d.Source.Draft(ctx, tree, failed.Base)
	}
	message := cmp.Or(failed.Title, failed.ID)
	if failed.Commit != "" {
		if message, err = d.Source.Message(ctx, failed.Commit); err != nil {
			return "", err
		}
	}
	return d.Source.Commit(ctx, tree, message, failed.Base)
}

// continueFromWork starts a failed stage of the task's plan from the user's worktree, or else from its branch.
func (d *draft) continueFromWork(ctx context.Context, node *build.Node) error {
	d.continueFromBranch(ctx, node)
	i := slices.IndexFunc(d.spec.Build.Built, func(s build.StageRecord) bool { return s.ID == node.ID })
	if i < 0 {
		return nil
	}
	failed := d.spec.Build.Built[i]
	commit, err := d.openedWork(ctx, failed)
	if err != nil || commit == "" {
		return err
	}
	node.Base, node.Commit = failed.Base, commit
	return nil
}

// continueOpened is for a run that makes its own plan, as a fix does. If the task's last such run has failed on the
// same stage and the user has opened that, the stage starts from their work.
func (d *draft) continueOpened(ctx context.Context) error {
	buildSpec := d.spec.Build
	if d.spec.RunType().BuildsTaskPlan() || buildSpec.Start.Approval == nil || buildSpec.Start.Approval.Run != d.spec.ID {
		return nil
	}
	option, err := d.folder.Option(buildSpec.Start.Approval)
	if err != nil {
		return err
	}
	for i, stage := range option.Stages {
		node := &buildSpec.Start.Stages[i]
		failed, found := d.lastTry(stage)
		if !found || failed.State != build.StageFailed || node.Commit != "" {
			continue
		}
		if failed.Commit, err = d.openedWork(ctx, failed); err != nil {
			return err
		}
		if failed.Commit != "" {
			earlier := build.EarlierStage{Stage: stage, Record: failed, Recheck: "it had failed, and you have opened it"}
			buildSpec.Earlier = append(buildSpec.Earlier, earlier)
			node.Kept = earlier.Kept()
		}
	}
	return nil
}

// lastTry is what became of a stage with the same goal, in the task's latest run of this type that had one.
func (d *draft) lastTry(stage build.Stage) (build.StageRecord, bool) {
	for _, rec := range slices.Backward(d.history) {
		if rec.Type != d.Type || rec.Plan == nil {
			continue
		}
		for _, tried := range rec.Stages {
			planned, _ := rec.Plan.Options[0].Stage(tried.ID)
			if planned.Goal == stage.Goal {
				return tried, true
			}
		}
	}
	return build.StageRecord{}, false
}
