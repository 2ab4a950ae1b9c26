package intake

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// narrowToNew returns the diffs that the agents get under --since: what has changed after the branch's last review.
// Without a review to build on, that is the whole change.
func (d *draft) narrowToNew(ctx context.Context, whole []workspace.FileDiff) ([]workspace.FileDiff, error) {
	baseline, err := lineage.BranchOf(d.Home, d.spec).Baseline(d.spec.Policy.FailOn, d.coversBranch(ctx))
	if err != nil {
		return nil, err
	}
	if baseline == nil {
		d.note("The branch has no earlier review in which every seat answered, so all of it is reviewed.")
		return whole, nil
	}
	seen := workspace.Reviewed{Base: baseline.Change.Base, Commit: baseline.Snapshot.Commit, Paths: baseline.SeenPaths()}
	if err := d.Source.Recover(ctx, d.Home.Run(baseline.ID)); err != nil {
		return nil, err
	}
	if !d.Source.Has(ctx, seen.Base, seen.Commit) {
		d.note("The repository no longer has the code that run %s reviewed, so the whole branch is reviewed.", baseline.ID)
		return whole, nil
	}
	before, err := d.Source.Replay(ctx, seen, d.spec.Base(), d.folder.Path(store.ReplayIndexFile))
	if err != nil {
		return nil, err
	}
	files, err := d.Source.FileDiffs(ctx, before, d.spec.Snapshot.Commit)
	if err != nil {
		return nil, err
	}
	wanted := d.pathsUnderReview(whole, seen.Paths)
	files = slices.DeleteFunc(files, func(f workspace.FileDiff) bool { return !wanted[f.Path] && !wanted[f.OldPath] })
	d.baseline = baseline
	d.spec.Change.Since = &run.Increment{Run: baseline.ID, Commit: before}
	if len(files) == 0 {
		d.note("Nothing has changed since run %s, so no agent is asked. Its open findings stand.", baseline.ID)
	}
	return files, nil
}

// coversBranch returns a test for whether an earlier review was as wide as this one. A narrower one would leave more
// to be reviewed now.
func (d *draft) coversBranch(ctx context.Context) func(*record.Record) bool {
	return func(r *record.Record) bool {
		if len(r.Scope) > 0 && !slices.Equal(r.Scope, d.Paths) {
			return false
		}
		return r.Change.Base == d.spec.Base() || !d.Source.Descends(ctx, r.Change.Base, d.spec.Base())
	}
}

// pathsUnderReview are those of the change, and those that the branch had changed and has since put back, which can
// break the rest of it.
func (d *draft) pathsUnderReview(whole []workspace.FileDiff, seen []string) map[string]bool {
	wanted := map[string]bool{}
	for _, path := range seen {
		wanted[path] = len(d.Paths) == 0 || pathglob.Matches(d.Paths, path)
	}
	for _, omitted := range d.spec.Change.Excluded {
		delete(wanted, omitted.Path)
	}
	for _, file := range whole {
		wanted[file.Path] = true
		if file.OldPath != "" {
			wanted[file.OldPath] = true
		}
	}
	return wanted
}

// compareRules says if the code that is not shown again was held to other rules.
func (d *draft) compareRules() {
	if d.baseline != nil && !d.baseline.SameRules(d.spec.Rules) {
		d.note("The rules are not those of run %s. A review without --since holds the whole branch to them.", d.baseline.ID)
	}
	if d.spec.Unchanged() {
		d.spec.Rules = nil // no seat will judge them
	}
}
