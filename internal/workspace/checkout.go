package workspace

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/store"
)

const (
	// Claude Code runs git only where the git directory is named .git and lies outside the working tree.
	agentDir    = "agent"
	agentGitDir = agentDir + "/.git"
	// formerGitDir is where the first release kept it. A call that began under that release is checked there.
	formerGitDir = "agent.git"
	ownGitDir    = "audit.git"
	manifestFile = "manifest"
	// cleanFile names the run whose write check was the last thing to happen in the checkout.
	cleanFile = "vouched"
	// BaseTag names the base of the change inside a checkout.
	BaseTag = "base"
	// verbatim keeps files as they are stored, so that the same bytes always hash the same.
	verbatim     = "* -text -filter -ident -working-tree-encoding\n"
	sha256Length = 64
)

// Checkout is a private working tree with two git directories: the agent's, and one that only
// synod uses, so that nothing an agent plants can hide a write or run in synod's git calls.
type Checkout struct {
	source Source
	dir    string
}

// Checkout is the checkout that lives in dir.
func (s Source) Checkout(dir string) Checkout { return Checkout{source: s, dir: dir} }

// Dir is the folder that holds the working tree and its git directories.
func (c Checkout) Dir() string { return c.dir }

// Work is the working tree.
func (c Checkout) Work() string { return c.path("work") }

// Writable lists the folders that a process in the checkout may change. The git directory can be replaced within them.
func (c Checkout) Writable() []string {
	return []string{c.Work(), c.path(agentDir), c.path(formerGitDir)}
}

// Cache is where a reader's commands keep what they build. It stays until the checkout is deleted.
func (c Checkout) Cache() string { return c.path("cache") }

func (c Checkout) path(names ...string) string { return filepath.Join(c.dir, filepath.Join(names...)) }

// Prepare leaves exactly commit in the checkout, whatever was there. base may be empty.
func (c Checkout) Prepare(ctx context.Context, commit, base string) error {
	if c.reuse(ctx, commit) != nil {
		if err := c.Discard(); err != nil {
			return err
		}
		if err := c.fill(ctx, commit); err != nil {
			return err
		}
	}
	return c.resetAgentGit(commit, base)
}

// MarkClean notes that a run's write check has just left the checkout clean.
func (c Checkout) MarkClean(runID string) error { return writePlain(c.path(cleanFile), runID) }

// PrepareFor is Prepare, but does not compare the files again if that run's write check has just left them clean.
// If they have changed all the same, the next write check shows it.
func (c Checkout) PrepareFor(ctx context.Context, runID, commit, base string) error {
	clean := readSmall(c.path(cleanFile)) == runID
	if err := store.Remove(c.path(cleanFile)); err != nil {
		return err
	}
	if clean && c.Holds(commit) && store.Exists(c.Work()) {
		return c.resetAgentGit(commit, base)
	}
	return c.Prepare(ctx, commit, base)
}

// Holds reports whether the checkout was last given that commit, and still has the baseline for its write check.
func (c Checkout) Holds(commit string) bool {
	m, err := readManifestHeader(c.path(manifestFile))
	return err == nil && m.Commit == commit
}

// IsFilled reports whether the checkout holds any commit.
func (c Checkout) IsFilled() bool { return store.Exists(c.path(manifestFile)) }

var errTouched = errors.New("the checkout was changed")

// reuse moves an untouched checkout to commit. Any error means that it has to be rebuilt.
func (c Checkout) reuse(ctx context.Context, commit string) error {
	baseline, err := readManifest(c.path(manifestFile))
	if err != nil {
		return err
	}
	found, err := baseline.compare(c.Work())
	if err != nil {
		return err
	}
	if len(found.disturbed()) > 0 {
		return errTouched
	}
	if err := c.remove(found.added); err != nil || baseline.Commit == commit {
		return err
	}
	if err := store.Remove(c.path(manifestFile)); err != nil {
		return err
	}
	if err := c.initGit(ownGitDir, commit); err != nil {
		return err
	}
	if err := c.ownGit().Run(ctx, "read-tree", "-m", "-u", baseline.Commit, commit); err != nil {
		return err
	}
	return writeManifest(c.path(manifestFile), c.Work(), manifest{Commit: commit}, baseline)
}

func (c Checkout) fill(ctx context.Context, commit string) error {
	if err := c.place(ctx, commit); err != nil {
		return err
	}
	return writeManifest(c.path(manifestFile), c.Work(), manifest{Commit: commit}, manifest{})
}

// place writes a commit's files. Until the caller has made a new manifest, the checkout is not reused.
func (c Checkout) place(ctx context.Context, commit string) error {
	if err := store.Remove(c.path(manifestFile)); err != nil {
		return err
	}
	if err := os.MkdirAll(c.Work(), store.DirMode); err != nil {
		return err
	}
	if err := c.initGit(ownGitDir, commit); err != nil {
		return err
	}
	return c.ownGit().Run(ctx, "read-tree", "-u", "--reset", commit)
}

func writePlain(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), store.DirMode); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), store.FileMode)
}

func (c Checkout) remove(paths []string) error {
	for _, path := range paths {
		if err := store.RemoveAll(filepath.Join(c.Work(), path)); err != nil {
			return err
		}
	}
	return nil
}

// Discard removes the checkout's files; the next Prepare rebuilds it.
func (c Checkout) Discard() error {
	return removeEach(c.path(manifestFile), c.Work(), c.path(agentDir), c.path(formerGitDir), c.path(ownGitDir))
}

// removeEach carries on after a path that it cannot remove.
func removeEach(paths ...string) (err error) {
	for _, path := range paths {
		err = errors.Join(err, store.RemoveAll(path))
	}
	return err
}
