package intake

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/analysis/evidence"
	"github.com/synod/synod/internal/analysis/lineage"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// increment is what has changed after one earlier review.
type increment struct {
	baseline *lineage.Baseline
	// before is the commit that the diffs start from.
	before string
	files  []workspace.FileDiff
}

func (i *increment) size() (bytes int) {
	for _, file := range i.files {
		bytes += len(file.Patch)
	}
	return bytes
}

// narrowToNew returns the diffs that the agents get under --since: what has changed after the branch's last review.
// Without a review to build on, that is the whole change.
func (d *draft) narrowToNew(ctx context.Context, whole []workspace.FileDiff) ([]workspace.FileDiff, error) {
	if err := d.readRules(); err != nil { // a review with other rules is none to build on
		return nil, err
	}
	baselines, err := lineage.BranchOf(d.Home, d.spec).Baselines(d.spec, d.coversBranch(ctx))
	if err != nil {
		return nil, err
	}
	least, err := d.leastIncrement(ctx, baselines, whole)
	switch {
	case err != nil:
		return nil, err
	case len(baselines) == 0:
		d.note("The branch has no earlier review to build on, so all of it is reviewed. " +
			"That takes one in which every seat answered, with the same rules and as many workers.")
		return whole, nil
	case least == nil:
		d.note("The repository no longer has the code that run %s reviewed, so the whole branch is reviewed.",
			baselines[0].ID)
		return whole, nil
	case len(least.files) == 0:
		d.note("Nothing has changed since run %s, so no agent is asked. Its open findings stand.", least.baseline.ID)
	}
	d.baseline = least.baseline
	d.spec.Change.Since = &run.Increment{Run: least.baseline.ID, Commit: least.before}
	return least.files, nil
}

// leastIncrement takes an older review if that saw more of today's code. Reviews of the working tree and of the last
// commit often take turns, and each would otherwise be shown the uncommitted work as coming and going.
func (d *draft) leastIncrement(
	ctx context.Context, baselines []*lineage.Baseline, whole []workspace.FileDiff,
) (least *increment, err error) {
	for _, baseline := range baselines {
		found, err := d.incrementAfter(ctx, baseline, whole)
		if err != nil {
			return nil, err
		}
		if found != nil && (least == nil || found.size() < least.size()) {
			least = found
		}
		if least != nil && len(least.files) == 0 {
			break
		}
	}
	return least, nil
}

// incrementAfter is nil if the code that the review saw is gone.
func (d *draft) incrementAfter(
	ctx context.Context, baseline *lineage.Baseline, whole []workspace.FileDiff,
) (*increment, error) {
	seen := workspace.Reviewed{Base: baseline.Change.Base, Commit: baseline.Snapshot.Commit, Paths: baseline.SeenPaths()}
	if err := d.Source.Recover(ctx, d.Home.Run(baseline.ID)); err != nil || !d.Source.Has(ctx, seen.Base, seen.Commit) {
		return nil, err
	}
	before, err := d.Source.Replay(ctx, seen, d.spec.Base(), d.folder.Path(store.ReplayIndexFile))
	if err != nil {
		return nil, err
	}
	files, err := d.Source.FileDiffs(ctx, before, d.spec.Snapshot.Commit)
	wanted := d.pathsUnderReview(whole, seen.Paths)
	files = slices.DeleteFunc(files, func(f workspace.FileDiff) bool { return !wanted[f.Path] && !wanted[f.OldPath] })
	return &increment{baseline, before, files}, err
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
	delete(wanted, config.ProjectPath(config.DismissalsFile)) // synod writes it, and gives the agents its entries
	return wanted
}

// buildOnBaseline has the run answer for all that is known against the code which its agents are not shown.
func (d *draft) buildOnBaseline(ctx context.Context, branch lineage.Branch) error {
	objects, err := d.Source.Objects(ctx)
	if err != nil {
		return err
	}
	library := evidence.New(objects, d.spec)
	library.Secrets = d.secrets.Known
	tracer := lineage.Tracer{Spec: d.spec, Locate: d.locator(library)}
	later := branch.Elsewhere(d.baseline, d.sameCode(ctx))
	if d.spec.Previous != nil {
		later = append(later, d.spec.Previous)
	}
	for _, known := range later {
		tracer.DropOfOtherCode(known, d.baseline, func(id string) lineage.Locator { return d.locatorIn(library, id) })
	}
	d.spec.Previous = d.baseline.Complete(later...)
	lineage.FollowRenames(d.spec.Previous, d.spec.Change.Shown())
	tracer.ReopenUndone()
	return objects.Close()
}

// locatorIn looks in the code that another run has seen. It is nil if the run or its code is gone.
func (d *draft) locatorIn(library *evidence.Library, id string) lineage.Locator {
	spec, err := d.Home.Run(id).Spec()
	if err != nil {
		return nil
	}
	there, kept := library.Of(spec.Snapshot.Commit)
	if !kept {
		return nil
	}
	return there.Find
}
