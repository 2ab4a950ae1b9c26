package fakeforge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/store"
)

func (f *Forge) upstream() string {
	if store.Exists(f.path("upstream")) {
		return f.path("upstream")
	}
	return f.path("origin")
}

func gitIn(repository string, args ...string) (string, error) {
	cmd := exec.CommandContext(context.Background(), "git", append([]string{"--git-dir", repository}, args...)...)
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=Forge", "GIT_COMMITTER_NAME=Forge",
		"GIT_AUTHOR_EMAIL=forge@example.com", "GIT_COMMITTER_EMAIL=forge@example.com",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %s: %w", strings.Join(args, " "), out, err)
	}
	return strings.TrimSpace(string(out)), nil
}

func (f *Forge) git(args ...string) (string, error) { return gitIn(f.upstream(), args...) }

func (f *Forge) pullRefs() string {
	if f.state.Face == GitLab {
		return "refs/merge-requests"
	}
	return "refs/pull"
}

func (f *Forge) pullRef(p *Pull) string { return fmt.Sprintf("%s/%d/head", f.pullRefs(), p.Number) }

// resolve finds a commit in the repository, or else in the fork.
func (f *Forge) resolve(ref string) (string, error) {
	commit, err := f.git("rev-parse", "--verify", ref+"^{commit}")
	if err != nil && store.Exists(f.path("fork")) {
		return gitIn(f.path("fork"), "rev-parse", "--verify", ref+"^{commit}")
	}
	return commit, err
}

// head brings a pull request up to date with its branch, and returns its commit. A deleted branch leaves the last.
func (f *Forge) head(p *Pull) string {
	if p.State != handoff.PullOpen {
		return p.Commit
	}
	if p.inFork() {
		_, _ = f.git("fetch", "-q", f.path("fork"), "+refs/heads/"+p.branch()+":"+f.pullRef(p))
	}
	commit, err := f.git("rev-parse", "--verify", f.pullRef(p))
	if err == nil {
		p.Commit = commit
	}
	return p.Commit
}

var errOpenAlready = errors.New("the branch has an open pull request")

func (f *Forge) open(p Pull) (*Pull, error) {
	isTwin := func(other *Pull) bool { return other.Head == p.Head && other.State == handoff.PullOpen }
	if slices.ContainsFunc(f.state.Pulls, isTwin) {
		return nil, errOpenAlready
	}
	if p.Title == "" {
		return nil, errors.New("a pull request needs a title")
	}
	if _, err := f.git("rev-parse", "--verify", "refs/heads/"+p.Target); err != nil {
		return nil, err
	}
	p.State, p.Number = handoff.PullOpen, len(f.state.Pulls)+1
	if p.Number >= givenNumber {
		p.Number++
	}
	if !p.inFork() { // a symbolic ref follows a push at once
		if _, err := f.git("symbolic-ref", f.pullRef(&p), "refs/heads/"+p.branch()); err != nil {
			return nil, err
		}
	}
	if f.head(&p) == "" {
		return nil, fmt.Errorf("there is no branch %s", p.Head)
	}
	f.state.Pulls = append(f.state.Pulls, &p)
	return &p, nil
}

// end leaves the pull request's ref where it is.
func (f *Forge) end(p *Pull, state handoff.PullState) error {
	_, err := f.git("update-ref", "--no-deref", f.pullRef(p), f.head(p))
	p.State = state
	return err
}

// mergeResult is the commit that merging would give. It fails on a conflict.
func (f *Forge) mergeResult(p *Pull) (string, error) {
	target, head := "refs/heads/"+p.Target, f.head(p)
	tree, err := f.git("merge-tree", "--write-tree", target, head)
	if err != nil {
		return "", err
	}
	return f.git("commit-tree", "-p", target, "-p", head, "-m", "Merge "+p.Title, tree)
}

func (f *Forge) merge(p *Pull) error {
	merged, err := f.mergeResult(p)
	if err != nil {
		return err
	}
	if _, err := f.git("update-ref", "refs/heads/"+p.Target, merged); err != nil {
		return err
	}
	return f.end(p, handoff.PullMerged)
}
