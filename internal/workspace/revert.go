package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Revert undoes what a reader's command did to tracked files and to the git directory, and lists those files.
// New files stay, so that an experiment can take several commands. Tidy removes them.
func (c Checkout) Revert(ctx context.Context, base string) ([]string, error) {
	baseline, err := readManifest(c.path(manifestFile))
	if err != nil {
		return nil, fmt.Errorf("the checkout has lost its baseline: %w", err)
	}
	if err := c.restoreFolderModes(baseline.folders); err != nil {
		return nil, err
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

// restoreFolderModes undoes a chmod of folders, parents first. Nothing can be restored in a locked folder.
func (c Checkout) restoreFolderModes(folders []folder) error {
	if !c.unlockRoot() {
		return nil
	}
	root, err := os.OpenRoot(c.Work()) // no link can lead out of it
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range folders {
		now, err := root.Lstat(f.Path)
		if err != nil || !now.IsDir() || now.Mode().Perm() == f.Own.Mode.Perm() || !f.Own.Mode.IsDir() {
			continue
		}
		if err := root.Chmod(f.Path, f.Own.Mode); err != nil {
			return err
		}
	}
	return nil
}

// unlockRoot gives its owner all rights to the working tree's own folder, and reports whether that is still one.
func (c Checkout) unlockRoot() bool {
	now, err := os.Lstat(c.Work())
	if err != nil || !now.IsDir() {
		return false
	}
	const owner = 0o700
	return now.Mode()&owner == owner || os.Chmod(c.Work(), now.Mode()|owner) == nil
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
	if err := c.ownGit().Run(ctx, "read-tree", "-u", "--reset", baseline.Commit); err != nil {
		return err
	}
	if baseline.isSetUp() {
		if err := (BuildCheckout{c}).convert(ctx, baseline.Commit); err != nil {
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
