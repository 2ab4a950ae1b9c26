// Package workspace pins a snapshot of the user's checkout, lends private checkouts of it to
// seats, and audits what they did there.
package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const askRemoteTimeout = 5 * time.Second

// Source is the user's repository. synod adds objects and refs under refs/synod/ to it, nothing else.
type Source struct {
	run.Repository
	git git.Repo
	// shell is the environment in which git runs. Nil means this process's own.
	shell []string
}

// Open returns a repository that Discover found earlier.
func Open(repo run.Repository) Source {
	return Source{Repository: repo, git: git.In(repo.Root).Overridden(repo.Disarmed)}
}

// OpenFor is Open for the daemon. Git gets the environment of the shell that started or last resumed the run,
// so that it finds the user's own config, identity and filters.
func OpenFor(folder store.Folder, repo run.Repository) Source {
	source := Open(repo)
	source.shell, _ = store.ReadJSON[[]string](folder.GitEnv())
	source.git = source.git.Inheriting(source.shell)
	if source.shell == nil { // a pool's host, or an earlier release, has stored only what agents get
		agents, _ := store.ReadJSON[[]string](folder.Env())
		source.git = source.git.With(agents...)
	}
	return source
}

// Untouched is the repository with its new objects going to dir instead.
func (s Source) Untouched(dir string) (Source, error) {
	s.git = s.git.With("GIT_OBJECT_DIRECTORY=" + dir)
	return s, store.Write(filepath.Join(dir, "info", "alternates"), []byte(s.ObjectsDir()+"\n"))
}

// Distrusted is the repository without the programs that its own git config names.
func (s Source) Distrusted(ctx context.Context) Source {
	s.Disarmed = s.git.Disarm(ctx)
	return Open(s.Repository)
}

// Discover finds the repository that contains dir.
func Discover(ctx context.Context, dir string) (Source, error) {
	out, err := git.In(dir).Line(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
	if fault.NextStep(err) != "" {
		return Source{}, err
	}
	if err != nil {
		return Source{}, fault.Usage("%s is not in a git repository with a working tree: %w", dir, err).
			Next("change to the project's folder, or run `git init` there")
	}
	root, gitDir, _ := strings.Cut(out, "\n")
	branch, _ := git.In(root).Line(ctx, "symbolic-ref", "--quiet", "--short", "HEAD") // none when detached
	return Open(run.Repository{Root: root, GitDir: gitDir, Branch: branch}), nil
}

// Owns reports whether a folder is in one of the repository's worktrees, or was before it was deleted.
func (s Source) Owns(ctx context.Context, dir string) bool {
	if !store.Exists(dir) {
		return filepath.IsAbs(dir) && Within(s.Root, dir)
	}
	gitDir, _ := git.In(dir).Line(ctx, "rev-parse", "--path-format=absolute", "--git-common-dir")
	return gitDir == s.GitDir
}

// Objects opens a reader for committed files.
func (s Source) Objects(ctx context.Context) (*git.Objects, error) { return s.git.Objects(ctx) }

// Files lists the paths of a commit.
func (s Source) Files(ctx context.Context, commit string) ([]string, error) {
	return s.git.List(ctx, "ls-tree", "-r", "-z", "--name-only", commit)
}

// Resolve returns the commit that the user means by revision, which the named flag gave.
func (s Source) Resolve(ctx context.Context, flag, revision string) (string, error) {
	if commit, ok := s.git.Commit(ctx, revision); ok {
		return commit, nil
	}
	if commit, ok := s.git.Commit(ctx, "refs/remotes/origin/"+revision); ok {
		return commit, nil
	}
	err := fault.Usage("%s: %q is no commit of this repository", flag, revision)
	if s.shallow() {
		return "", err.Next("this clone is shallow; fetch the rest with `git fetch --unshallow --tags origin '+refs/heads/*:refs/remotes/origin/*'`")
	}
	return "", err.Next("check its spelling, or bring it with `git fetch --tags`")
}

// Base returns the commit at which head left the named revision, or the default branch.
func (s Source) Base(ctx context.Context, name, head string) (commit, resolvedName string, err error) {
	if name == "" && head == "" {
		empty, err := s.git.Line(ctx, "hash-object", "-t", "tree", "-w", "--stdin")
		return empty, "the empty repository", err
	}
	if name == "" {
		if name, err = s.defaultBranch(ctx); err != nil {
			return "", "", err
		}
	}
	tip, err := s.Resolve(ctx, "--base", name)
	if err != nil || head == "" {
		return tip, name, err
	}
	if commit, err = s.git.Line(ctx, "merge-base", tip, head); err == nil {
		return commit, name, nil
	}
	if s.shallow() {
		return "", "", fault.Usage("this shallow clone lacks the commit at which the work left %s", name).
			Next("run `git fetch --unshallow`")
	}
	return "", "", fault.Usage("the work shares no history with %s", name).Next("name another with --base")
}

// BaseTip is the latest commit of the named revision, or of the default branch.
func (s Source) BaseTip(ctx context.Context, name string) (tip string, err error) {
	if name == "" {
		if name, err = s.defaultBranch(ctx); err != nil {
			return "", err
		}
	}
	return s.Resolve(ctx, "--base", name)
}

func (s Source) shallow() bool { return store.Exists(filepath.Join(s.GitDir, "shallow")) }

// defaultBranch believes what a remote says before it goes by the usual names.
func (s Source) defaultBranch(ctx context.Context) (string, error) {
	remote := s.mainRemote(ctx)
	var candidates []string
	if remote != "" {
		if name, err := s.git.Line(ctx, "symbolic-ref", "--quiet", "--short", "refs/remotes/"+remote+"/HEAD"); err == nil {
			if _, ok := s.git.Commit(ctx, name); ok {
				return name, nil
			}
		}
		if branch := s.askRemote(ctx, remote); branch != "" {
			if name, ok := s.firstOf(ctx, remote+"/"+branch, branch); ok {
				return name, nil
			}
			return "", fault.Usage("the default branch, %s, is not in this clone", branch).
				Next("run `%s`, or name a base with --base", s.fetchCommand(remote, branch))
		}
	}
	configured, _ := s.git.Line(ctx, "config", "init.defaultBranch")
	for _, branch := range []string{configured, "main", "master", "trunk", "develop"} {
		if branch != "" && remote != "" {
			candidates = append(candidates, remote+"/"+branch)
		}
		candidates = append(candidates, branch)
	}
	if name, ok := s.firstOf(ctx, candidates...); ok {
		return name, nil
	}
	if only, _ := s.git.Line(ctx, "for-each-ref", "--format=%(refname:short)", "refs/heads"); remote == "" && only != "" && !strings.Contains(only, "\n") {
		return only, nil
	}
	return "", fault.Usage("cannot tell which branch is the default one").
		Next("fetch it and name it with --base; `--base HEAD` means the uncommitted work alone")
}

func (s Source) fetchCommand(remote, branch string) string {
	deepen := ""
	if s.shallow() {
		deepen = " --unshallow"
	}
	return fmt.Sprintf("git fetch%s %s %[3]s:refs/remotes/%[2]s/%[3]s", deepen, remote, branch)
}

func (s Source) firstOf(ctx context.Context, names ...string) (string, bool) {
	for _, name := range names {
		if _, ok := s.git.Commit(ctx, name); name != "" && ok {
			return name, true
		}
	}
	return "", false
}

// mainRemote prefers upstream, since in a fork origin's default branch lags behind.
func (s Source) mainRemote(ctx context.Context) string {
	out, _ := s.git.Line(ctx, "remote")
	remotes := strings.Fields(out)
	for _, preferred := range []string{"upstream", "origin"} {
		for _, remote := range remotes {
			fetched, _ := s.git.Line(ctx, "for-each-ref", "--count=1", "refs/remotes/"+remote)
			if remote == preferred && fetched != "" {
				return remote
			}
		}
	}
	if len(remotes) == 0 {
		return ""
	}
	return remotes[0]
}

// askRemote returns nothing when the remote cannot be reached without a prompt.
func (s Source) askRemote(ctx context.Context, remote string) string {
	ctx, cancel := context.WithTimeout(ctx, askRemoteTimeout)
	defer cancel()
	out, _ := s.git.Unattended().Line(ctx, "ls-remote", "--symref", "--", remote, "HEAD")
	rest, ok := strings.CutPrefix(out, "ref: refs/heads/")
	if !ok {
		return ""
	}
	branch, _, _ := strings.Cut(rest, "\t")
	return branch
}
