package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// BuildCheckout is a checkout to build and check in. Beside its commit it holds submodules, included files and
// what set-up made. Those are in its manifest too, so they are kept only for as long as nothing touches them.
type BuildCheckout struct{ Checkout }

// BuildCheckout is the workshop that lives in dir.
func (s Source) BuildCheckout(dir string) BuildCheckout { return BuildCheckout{s.Checkout(dir)} }

// Contents says what a workshop is to hold.
type Contents struct {
	Commit, Base string
	run.SetupConfig
}

// asSource runs git on the workshop's files with the user's own configuration,
// so that LFS and other filters, line ends and ignore rules work as they do for the user.
func (w BuildCheckout) asSource(ctx context.Context, commit string) (git.Repo, error) {
	index := w.path(auditGitDir, "source.index")
	repo := w.source.git.At(w.Work()).With("GIT_DIR="+w.source.GitDir, "GIT_WORK_TREE="+w.Work(), "GIT_INDEX_FILE="+index).
		Configured("core.sparseCheckout=false", "index.sparse=false", "core.bare=false", "submodule.recurse=false").
		Configured("core.fileMode=true", "core.symlinks=true") // a workshop has both, even if the user's disk does not
	return repo, errors.Join(store.Remove(index), store.Remove(index+".lock"), repo.Run(ctx, "read-tree", commit))
}

// Restore leaves exactly the blueprint's commit in the workshop, with the last set-up if that still holds.
// If it reports that it does not, the caller runs the set-up and calls Seal.
func (w BuildCheckout) Restore(ctx context.Context, b Contents) (ready bool, err error) {
	inventory, err := w.source.inventory(ctx, b)
	if err != nil {
		return false, err
	}
	m, unchanged, err := w.clear(inventory.digest)
	if err != nil {
		if m, err = (manifest{}), w.Discard(); err != nil {
			return false, err
		}
	}
	if ready = m.Furnished != ""; !unchanged || m.Commit != b.Commit {
		m.Commit = b.Commit
		if err := w.checkOut(ctx, m); err != nil {
			return false, err
		}
	}
	if err := w.resetAgentGit(b.Commit, b.Base); err != nil || ready {
		return ready, err
	}
	return false, w.addUntracked(ctx, inventory)
}

// clear removes whatever differs from the manifest, and all of a set-up that is stale or was touched.
func (w BuildCheckout) clear(digest string) (m manifest, unchanged bool, err error) {
	if m, err = readManifest(w.path(manifestFile)); err != nil {
		return m, false, err
	}
	found, err := m.compare(w.Work())
	if err != nil {
		return m, false, err
	}
	doomed := slices.Concat(found.added, found.remoded, found.touched)
	if m.Furnished != digest || slices.ContainsFunc(found.disturbed(), m.extra) {
		doomed, m.Furnished, m.Extras = append(doomed, m.Extras...), "", nil
	}
	// A file that is gone may have had its folder replaced by a link, which is among the added paths.
	return m, len(found.disturbed()) == 0 && m.Furnished != "", w.remove(doomed)
}

// checkOut writes the files that are missing or of another commit, and records the result.
func (w BuildCheckout) checkOut(ctx context.Context, m manifest) error {
	if err := w.place(ctx, m.Commit); err != nil {
		return err
	}
	if err := w.convert(ctx, m.Commit); err != nil {
		return err
	}
	return writeManifest(w.path(manifestFile), w.Work(), m, manifest{})
}

// Seal takes what set-up has added into the manifest, and undoes what it did to tracked files.
func (w BuildCheckout) Seal(ctx context.Context, b Contents) error {
	inventory, errInventory := w.source.inventory(ctx, b)
	m, errManifest := readManifest(w.path(manifestFile))
	found, errCompare := m.compare(w.Work())
	if err := errors.Join(errInventory, errManifest, errCompare); err != nil {
		return err
	}
	m.Furnished, m.Extras = inventory.digest, slices.Sorted(slices.Values(slices.Concat(m.Extras, found.added)))
	if err := w.remove(slices.DeleteFunc(slices.Concat(found.remoded, found.touched), m.extra)); err != nil {
		return err
	}
	return errors.Join(w.checkOut(ctx, m), w.resetAgentGit(b.Commit, b.Base))
}

// inventory is what furnishing a workshop depends on.
type inventory struct {
	digest     string
	submodules []entry
	included   []string
}

type entry struct{ mode, object, path string }

func (e entry) isFile() bool { return e.mode != gitlinkMode && e.mode != symlinkMode }

func listTree(ctx context.Context, repo git.Repo, commit string) ([]entry, error) {
	lines, err := repo.List(ctx, "ls-tree", "-r", "-z", commit)
	entries := make([]entry, len(lines))
	for i, line := range lines {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		entries[i] = entry{fields[0], fields[2], path}
	}
	return entries, err
}

// inventory takes every file for an input of the set-up, unless the config names some:
// a set-up that copies or compiles the code must not outlive it.
func (s Source) inventory(ctx context.Context, b Contents) (inventory, error) {
	entries, err := listTree(ctx, s.git, b.Commit)
	var inv inventory
	facts, tracked := []string{b.Setup}, map[string]bool{}
	for _, e := range entries {
		if tracked[e.path] = true; e.mode == gitlinkMode {
			inv.submodules = append(inv.submodules, e)
		}
		if e.mode == gitlinkMode || b.Setup != "" && (len(b.SetupInputs) == 0 || pathglob.Matches(b.SetupInputs, e.path)) {
			facts = append(facts, e.path, e.object)
		}
	}
	for _, glob := range b.Include {
		for _, pattern := range []string{filepath.Clean(glob), filepath.Join(glob, "**")} {
			matches, _ := doublestar.Glob(os.DirFS(s.Root), pattern, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
			for _, path := range matches {
				if info, err := os.Stat(filepath.Join(s.Root, path)); err == nil && info.Mode().IsRegular() && !tracked[path] && !strings.HasPrefix(path, ".git/") {
					tracked[path], inv.included = true, append(inv.included, path)
					facts = append(facts, fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()))
				}
			}
		}
	}
	inv.digest = run.Digest([]byte(strings.Join(facts, "\x00")))
	return inv, err
}

func (w BuildCheckout) addUntracked(ctx context.Context, inv inventory) error {
	if err := w.fillSubmodules(ctx, "", inv.submodules); err != nil {
		return err
	}
	// A commit may hold links, and none may lead an included file out of the workshop.
	root, err := os.OpenRoot(w.Work())
	if err != nil {
		return err
	}
	defer root.Close()
	for _, path := range inv.included {
		data, errRead := os.ReadFile(filepath.Join(w.source.Root, path))
		mode := fs.FileMode(store.FileMode)
		if info, err := os.Stat(filepath.Join(w.source.Root, path)); err == nil {
			mode = info.Mode().Perm()
		}
		if err := errors.Join(errRead, root.MkdirAll(filepath.Dir(path), store.DirMode), root.WriteFile(path, data, mode)); err != nil {
			return fmt.Errorf("include %s: %w", path, err)
		}
	}
	return nil
}

// fillSubmodules copies from the user's own clones of them. One that the user has not checked out stays empty.
func (w BuildCheckout) fillSubmodules(ctx context.Context, under string, entries []entry) error {
	for _, e := range entries {
		path := filepath.Join(under, e.path)
		clone := filepath.Join(w.source.Root, path)
		if e.mode != gitlinkMode || !store.Exists(filepath.Join(clone, ".git")) {
			continue
		}
		index := w.path(auditGitDir, "submodule.index")
		into := w.source.git.At(clone).With("GIT_INDEX_FILE="+index, "GIT_WORK_TREE="+filepath.Join(w.Work(), path)).
			Configured("core.sparseCheckout=false", "submodule.recurse=false")
		if err := errors.Join(store.Remove(index), into.Run(ctx, "read-tree", "-u", "--reset", e.object)); err != nil {
			return fmt.Errorf("the submodule %s lacks commit %s; run `git submodule update`: %w", path, e.object, err)
		}
		nested, err := listTree(ctx, w.source.git.At(clone), e.object)
		if err := errors.Join(err, w.fillSubmodules(ctx, path, nested)); err != nil {
			return err
		}
	}
	return nil
}
