package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// BuildCheckout is a checkout to build and check in. Beside its commit it holds submodules, included files and
// what set-up made. Those are in its manifest too, so they are kept only for as long as nothing touches them.
type BuildCheckout struct{ Checkout }

// BuildCheckout is the build checkout that lives in dir.
func (s Source) BuildCheckout(dir string) BuildCheckout { return BuildCheckout{s.Checkout(dir)} }

// Contents says what a build checkout is to hold.
type Contents struct {
	Commit, Base string
	run.SetupConfig
}

// asSource runs git on the checkout's files with the user's own configuration,
// so that LFS and other filters, line ends and ignore rules work as they do for the user.
func (w BuildCheckout) asSource(ctx context.Context, commit string) (git.Repo, error) {
	index := w.path(ownGitDir, "source.index")
	repo := w.source.git.At(w.Work()).With("GIT_DIR="+w.source.GitDir, "GIT_WORK_TREE="+w.Work(), "GIT_INDEX_FILE="+index).
		Configured("core.sparseCheckout=false", "index.sparse=false", "core.bare=false", "submodule.recurse=false").
		Configured("core.fileMode=true", "core.symlinks=true") // the checkout has both, even if the user's disk does not
	if err := errors.Join(store.Remove(index), store.Remove(index+".lock")); err != nil {
		return repo, err
	}
	return repo, repo.Run(ctx, "read-tree", commit)
}

// Restore leaves exactly the contents' commit in the checkout, and keeps the last set-up if that is still valid.
// If it reports that the checkout is not ready, the caller runs the set-up and calls Seal.
func (w BuildCheckout) Restore(ctx context.Context, contents Contents) (ready bool, err error) {
	inventory, err := w.source.inventory(ctx, contents)
	if err != nil {
		return false, err
	}
	m, unchanged, err := w.clear(inventory.digest)
	if err != nil {
		m = manifest{}
		if err := w.Discard(); err != nil {
			return false, err
		}
	}
	ready = m.isSetUp()
	if !unchanged || m.Commit != contents.Commit {
		m.Commit = contents.Commit
		if err := w.checkOut(ctx, m); err != nil {
			return false, err
		}
	}
	if err := w.resetAgentGit(contents.Commit, contents.Base); err != nil || ready {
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
	unwanted := slices.Concat(found.added, found.remoded, found.touched)
	if m.Furnished != digest || slices.ContainsFunc(found.disturbed(), m.extra) {
		unwanted = append(unwanted, m.Extras...)
		m.Furnished = ""
		m.Extras = nil
	}
	// A file that is gone may have had its folder replaced by a link, which is among the added paths.
	return m, len(found.disturbed()) == 0 && m.isSetUp(), w.remove(unwanted)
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
func (w BuildCheckout) Seal(ctx context.Context, contents Contents) error {
	inventory, err := w.source.inventory(ctx, contents)
	if err != nil {
		return err
	}
	m, err := readManifest(w.path(manifestFile))
	if err != nil {
		return err
	}
	found, err := m.compare(w.Work())
	if err != nil {
		return err
	}
	m.Furnished = inventory.digest
	m.Extras = slices.Sorted(slices.Values(slices.Concat(m.Extras, found.added)))
	if err := w.remove(slices.DeleteFunc(slices.Concat(found.remoded, found.touched), m.extra)); err != nil {
		return err
	}
	if err := w.checkOut(ctx, m); err != nil {
		return err
	}
	return w.resetAgentGit(contents.Commit, contents.Base)
}

// Conflicted lists those of the files that still have conflict markers.
func (w BuildCheckout) Conflicted(files []string) []string {
	return slices.DeleteFunc(slices.Clone(files), func(path string) bool {
		data, _ := os.ReadFile(filepath.Join(w.Work(), path))
		content := "\n" + string(data)
		return !strings.Contains(content, "\n<<<<<<< ") && !strings.Contains(content, "\n>>>>>>> ")
	})
}

// Installed returns a reader for what set-up has added. It gives a file only as set-up
// left it, so no agent can write its own evidence, and never one outside the checkout.
func (w BuildCheckout) Installed() func(path string) ([]byte, bool) {
	m, _ := readManifest(w.path(manifestFile)) // without it nothing counts as installed
	root, _ := filepath.EvalSymlinks(w.Work())
	return func(path string) ([]byte, bool) {
		if !filepath.IsLocal(path) {
			return nil, false
		}
		resolved, _ := filepath.EvalSymlinks(filepath.Join(root, path))
		path = strings.TrimPrefix(resolved, root+"/")
		known := m.lookup(path)
		if !m.extra(path) || !known.Mode.IsRegular() || known.Size > maxUntracked {
			return nil, false
		}
		if now, err := stampAt(unix.AT_FDCWD, resolved); err != nil || now != known {
			return nil, false
		}
		data, err := os.ReadFile(resolved)
		return data, err == nil
	}
}
