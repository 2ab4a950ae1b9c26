package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/store"
)

const (
	// Claude Code runs git only where the git directory is named .git and lies outside the working tree.
	agentDir    = "agent"
	agentGitDir = agentDir + "/.git"
	// formerGitDir is where format 1 kept it. A call that began then is audited there.
	formerGitDir = "agent.git"
	auditGitDir  = "audit.git"
	manifestFile = "manifest"
	// vouchedFile names the run whose audit was the last thing to happen in the checkout.
	vouchedFile = "vouched"
	// BaseTag names the base of the change inside a checkout.
	BaseTag = "base"
	// verbatim keeps files as they are stored, so that the same bytes always hash the same.
	verbatim     = "* -text -filter -ident -working-tree-encoding\n"
	sha256Length = 64
)

// Checkout is a private working tree with two git directories: the agent's, and one that only
// synod uses, so that nothing an agent plants can blind the audit or run in synod's git calls.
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

// AgentGitDir is the git directory to which the working tree points.
func (c Checkout) AgentGitDir() string {
	if store.Exists(c.path(formerGitDir)) {
		return c.path(formerGitDir)
	}
	return c.path(agentGitDir)
}

// Writable lists the folders that a process in the checkout may change. The git directory can be replaced within them.
func (c Checkout) Writable() []string {
	return []string{c.Work(), c.path(agentDir), c.path(formerGitDir)}
}

// Cache is where a reader's commands keep what they build. It stays until the checkout is taken out of its pool.
func (c Checkout) Cache() string { return c.path("cache") }

func (c Checkout) path(names ...string) string { return filepath.Join(c.dir, filepath.Join(names...)) }

func (c Checkout) auditGit() git.Repo {
	return git.In(c.Work()).Inheriting(c.source.shell).Isolated().With("GIT_DIR="+c.path(auditGitDir), "GIT_WORK_TREE="+c.Work())
}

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

// Vouch notes that a run's audit has just left the checkout clean.
func (c Checkout) Vouch(runID string) error { return writePlain(c.path(vouchedFile), runID) }

// PrepareFor is Prepare without another look at what that run has vouched for. Were it wrong, the next audit would still show it.
func (c Checkout) PrepareFor(ctx context.Context, runID, commit, base string) error {
	vouched := readSmall(c.path(vouchedFile)) == runID
	if err := store.Remove(c.path(vouchedFile)); err != nil {
		return err
	}
	if vouched && c.Holds(commit) && store.Exists(c.Work()) {
		return c.resetAgentGit(commit, base)
	}
	return c.Prepare(ctx, commit, base)
}

// Holds reports whether the checkout was last given that commit, and still has the baseline for its audit.
func (c Checkout) Holds(commit string) bool {
	m, err := decodeManifest(c.path(manifestFile), false)
	return err == nil && m.Commit == commit
}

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
	if err := cmp.Or(store.Remove(c.path(manifestFile)), c.initGit(auditGitDir, commit), c.auditGit().Run(ctx, "read-tree", "-m", "-u", baseline.Commit, commit)); err != nil {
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

// place writes a commit's files. Until the caller has made a new manifest, the checkout counts as spoilt.
func (c Checkout) place(ctx context.Context, commit string) error {
	if err := store.Remove(c.path(manifestFile)); err != nil {
		return err
	}
	if err := os.MkdirAll(c.Work(), store.DirMode); err != nil {
		return err
	}
	if err := c.initGit(auditGitDir, commit); err != nil {
		return err
	}
	return c.auditGit().Run(ctx, "read-tree", "-u", "--reset", commit)
}

// initGit writes the few files of a git directory that borrows the source's objects.
func (c Checkout) initGit(name, commit string) error {
	files := map[string]string{
		"HEAD":                    commit + "\n",
		"config":                  formatConfig(commit),
		"info/attributes":         verbatim,
		"objects/info/alternates": c.source.ObjectsDir() + "\n",
	}
	switch shallow, err := os.ReadFile(filepath.Join(c.source.GitDir, "shallow")); {
	case err == nil:
		files["shallow"] = string(shallow)
	case !errors.Is(err, fs.ErrNotExist):
		return err
	}
	for file, content := range files {
		if err := writePlain(c.path(name, file), content); err != nil {
			return err
		}
	}
	return os.MkdirAll(c.path(name, "refs"), store.DirMode)
}

func formatConfig(commit string) string {
	if len(commit) == sha256Length {
		return "[core]\n\trepositoryformatversion = 1\n[extensions]\n\tobjectformat = sha256\n"
	}
	return "[core]\n\trepositoryformatversion = 0\n"
}

// ObjectsDir is the object store that checkouts borrow.
func (s Source) ObjectsDir() string { return filepath.Join(s.GitDir, "objects") }

// resetAgentGit starts afresh for every call, so that no setting or ref outlasts one.
func (c Checkout) resetAgentGit(commit, base string) error {
	pointer := filepath.Join(c.Work(), ".git")
	_ = os.Chmod(c.path(agentDir), store.DirMode) // an agent may have locked it; if it is missing, it is made below
	err := errors.Join(store.RemoveAll(c.path(formerGitDir)), store.RemoveAll(c.path(agentGitDir)), store.RemoveAll(pointer))
	if err != nil {
		return err
	}
	if err := c.initGit(agentGitDir, commit); err != nil {
		return err
	}
	if err := c.shareGitSettings(); err != nil {
		return err
	}
	if base != "" {
		if err := writePlain(c.path(agentGitDir, "refs", "tags", BaseTag), base+"\n"); err != nil {
			return err
		}
	}
	return errors.Join(copyWithTime(c.path(auditGitDir, "index"), c.path(agentGitDir, "index")), writePlain(pointer, c.pointer()))
}

func (c Checkout) pointer() string { return "gitdir: " + c.AgentGitDir() + "\n" }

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
	return errors.Join(store.Remove(c.path(manifestFile)), store.RemoveAll(c.Work()),
		store.RemoveAll(c.path(agentDir)), store.RemoveAll(c.path(formerGitDir)), store.RemoveAll(c.path(auditGitDir)))
}
