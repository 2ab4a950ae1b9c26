package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Revert undoes what a reader's command did to tracked files and to the git directory, and lists those files.
// New files stay, so that an experiment can take several commands. The audit removes them.
func (c Checkout) Revert(ctx context.Context, base string) ([]string, error) {
	baseline, err := readManifest(c.path(manifestFile))
	if err != nil {
		return nil, fmt.Errorf("the checkout has lost its baseline: %w", err)
	}
	changed, err := c.changedSince(baseline)
	if err != nil {
		return nil, err
	}
	if len(changed.disturbed()) > 0 {
		if err := c.rewrite(ctx, baseline, changed); err != nil {
			return nil, err
		}
	}
	return slices.Sorted(slices.Values(changed.disturbed())), c.resetAgentGit(baseline.Commit, base)
}

// changedSince leaves out the files that set-up made, which git could not bring back.
func (c Checkout) changedSince(baseline manifest) (differences, error) {
	found, err := baseline.compare(c.Work())
	for _, paths := range []*[]string{&found.gone, &found.remoded, &found.touched} {
		*paths = slices.DeleteFunc(*paths, baseline.extra)
	}
	return found, err
}

// rewrite checks the changed files out again, and makes them part of the baseline.
func (c Checkout) rewrite(ctx context.Context, baseline manifest, changed differences) error {
	if err := c.remove(slices.Concat(changed.remoded, changed.touched)); err != nil {
		return err
	}
	if err := c.auditGit().Run(ctx, "read-tree", "-u", "--reset", baseline.Commit); err != nil {
		return err
	}
	if baseline.Furnished != "" {
		if err := (Workshop{c}).smudge(ctx, baseline.Commit); err != nil {
			return err
		}
	}
	rewritten, err := c.changedSince(baseline)
	if err != nil {
		return err
	}
	for _, path := range slices.Concat(rewritten.remoded, rewritten.touched) {
		now, err := stampAt(unix.AT_FDCWD, filepath.Join(c.Work(), path))
		if err != nil {
			return err
		}
		folder := baseline.folder(filepath.Dir(path))
		folder.Stamps[slices.Index(folder.Names, filepath.Base(path))] = now
	}
	return baseline.save(c.path(manifestFile))
}
