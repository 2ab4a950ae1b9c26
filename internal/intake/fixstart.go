package intake

import (
	"context"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// chooseFixStart starts a fix from today's working tree if that has moved on from the code that the findings are about,
// and otherwise from that code.
func (d *draft) chooseFixStart(ctx context.Context) error {
	judged, err := d.judgedCode(ctx)
	if err != nil {
		return err
	}
	today, err := d.snapshotOfToday(ctx)
	if err != nil {
		return err
	}
	same := d.Source.SameTree(ctx, today.Commit, judged.Commit)
	follows := false
	if !same {
		if follows, err = d.follows(ctx, today, judged); err != nil {
			return err
		}
	}
	d.spec.Snapshot = judged
	switch {
	case same && today.Commit == today.Head: // it has been committed since, so the fix's branch can be pushed
		d.spec.Snapshot = today
	case same:
	case follows:
		d.spec.Snapshot = today
		d.note("Your working tree has moved on since run %s. The fix starts from the tree as it is now, "+
			"so the findings' line numbers may be out of date.", d.FixOf.ID)
	case d.startsFromResult():
		d.spec.Build.BuildsOn = d.FixOf.ID
		d.note("The fix starts from the result of run %s, and its branch holds both. In a working tree that lacks "+
			"that result, `synod apply` brings both.", d.FixOf.ID)
	default:
		d.note("Your working tree lacks the code that run %s looked at, so the fix starts from that code.", d.FixOf.ID)
	}
	if d.holdsUncommittedWork(judged) {
		d.note("The fix builds on your uncommitted and untracked work, so its branch holds that too. " +
			"Take it with `synod apply`; do not push it.")
	}
	return nil
}

// startsFromResult reports whether the findings are about what the run has built, not about what it started from.
func (d *draft) startsFromResult() bool {
	return d.fixesBuild() && d.FixOf.Commit != d.FixOf.Snapshot.Commit
}

// judgedCode is what the findings are about.
func (d *draft) judgedCode(ctx context.Context) (run.Snapshot, error) {
	if d.startsFromResult() {
		return d.Source.SnapshotAt(ctx, d.FixOf.Commit)
	}
	return d.FixOf.Snapshot, nil
}

func (d *draft) holdsUncommittedWork(judged run.Snapshot) bool {
	start := d.spec.Snapshot
	if start.Commit == judged.Commit { // a result has the snapshot of its run below it
		start = d.FixOf.Snapshot
	}
	return start.Commit != start.Head
}

func (d *draft) snapshotOfToday(ctx context.Context) (run.Snapshot, error) {
	index := d.folder.Path(store.IndexFile)
	today, err := d.Source.Snapshot(ctx, index, d.Home.Dir)
	if err != nil {
		return today, err
	}
	return today, store.Remove(index) // a fix does not watch the user's checkout
}

// follows reports whether today's tree is a later state of the judged code.
// It is not if it is another branch, or if that work was stashed or never applied.
func (d *draft) follows(ctx context.Context, today, judged run.Snapshot) (bool, error) {
	if d.Source.Descends(ctx, today.Commit, judged.Commit) {
		return true, nil
	}
	if d.fixesBuild() && d.FixOf.Base != "" {
		share, err := d.Source.ShareOf(ctx, today.Commit, d.FixOf.Base, judged.Commit)
		applied := store.Exists(d.Home.Run(d.FixOf.ID).Path(store.AppliedFile))
		// A conflict is an edit of the result only if the result was applied.
		return share == workspace.ShareAll || share == workspace.SharePart && applied, err
	}
	if d.FixOf.Change != nil {
		share, err := d.Source.ShareOf(ctx, today.Commit, d.FixOf.Change.Base, judged.Commit)
		if err != nil || share != workspace.SharePart {
			return share == workspace.ShareAll, err
		}
	} else if judged.Head != "" && judged.Head != judged.Commit {
		share, err := d.Source.ShareOf(ctx, today.Commit, judged.Head, judged.Commit)
		if err != nil || share == workspace.ShareNone {
			return false, err
		}
	}
	return d.continuesBranch(ctx, today, judged), nil
}

// continuesBranch reports whether today's HEAD comes after the judged one, or has replaced it by a rebase or an amend.
func (d *draft) continuesBranch(ctx context.Context, today, judged run.Snapshot) bool {
	if judged.Head == "" || d.Source.Descends(ctx, today.Commit, judged.Head) {
		return true
	}
	branch := d.FixOf.Repository.Branch
	sameBranch := judged.At == "" && branch != "" && branch == d.Source.Branch
	return sameBranch && !d.Source.Descends(ctx, judged.Head, today.Commit)
}
