package workspace

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/synod/synod/internal/fault"
)

const askRemoteTimeout = 5 * time.Second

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
		const fetch = "git fetch --unshallow --tags origin '" + allBranches + "'"
		return "", err.Next("this clone is shallow; fetch the rest with `%s`", fetch)
	}
	return "", err.Next("check its spelling, or bring it with `git fetch --tags`")
}

// Base returns the commit at which head left the named revision, or the default branch.
func (s Source) Base(ctx context.Context, name, head string) (commit, resolvedName string, err error) {
	if name == "" && head == "" {
		empty, err := s.emptyTree(ctx)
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
	files, err := s.Files(ctx, tip)
	if err == nil && len(files) == 0 { // as with EmptyCommit, all of the work is new
		return tip, "the empty repository", nil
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

// IsDefaultBranch reports whether a name is that of the default branch, here or on its remote.
func (s Source) IsDefaultBranch(ctx context.Context, name string) bool {
	branch, _ := s.defaultBranch(ctx)
	return branch == name || strings.HasSuffix(branch, "/"+name) || branch != "" && strings.HasSuffix(name, "/"+branch)
}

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
	branches, _ := s.git.Line(ctx, "for-each-ref", "--format=%(refname:short)", "refs/heads")
	isOnlyBranch := branches != "" && !strings.Contains(branches, "\n")
	if remote == "" && isOnlyBranch {
		return branches, nil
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
