package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/store"
)

// AgentGitDir is the git directory to which the working tree points.
func (c Checkout) AgentGitDir() string {
	if store.Exists(c.path(formerGitDir)) {
		return c.path(formerGitDir)
	}
	return c.path(agentGitDir)
}

func (c Checkout) ownGit() git.Repo {
	repo := git.In(c.Work()).Inheriting(c.source.shell).Isolated()
	return repo.With("GIT_DIR="+c.path(ownGitDir), "GIT_WORK_TREE="+c.Work())
}

// initGit writes the few files of a git directory that borrows the source's objects.
func (c Checkout) initGit(name, commit string) error {
	files := map[string]string{
		"HEAD":                    commit + "\n",
		"config":                  formatConfig(commit),
		"info/attributes":         verbatim,
		"objects/info/alternates": c.source.ObjectsDir() + "\n",
	}
	shallow, err := os.ReadFile(filepath.Join(c.source.GitDir, "shallow"))
	switch {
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

// resetAgentGit makes the agent's git directory from scratch for every call, so that no setting or ref outlasts one.
func (c Checkout) resetAgentGit(commit, base string) error {
	pointer := filepath.Join(c.Work(), ".git")
	_ = os.Chmod(c.path(agentDir), store.DirMode) // an agent may have locked it; if it is missing, it is made below
	err := removeEach(c.path(formerGitDir), c.path(agentGitDir), pointer)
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
	if err := copyWithTime(c.path(ownGitDir, "index"), c.path(agentGitDir, "index")); err != nil {
		return err
	}
	return writePlain(pointer, c.pointer())
}

func (c Checkout) pointer() string { return "gitdir: " + c.AgentGitDir() + "\n" }
