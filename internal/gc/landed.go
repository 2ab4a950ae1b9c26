package gc

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// usualDefaults are tried for the default branch, since gc asks no remote.
var usualDefaults = []string{"main", "master", "trunk", "develop"}

// landed says where a branch's work is. It is empty unless git shows that all of it is there.
func (repo repository) landed(ctx context.Context, w work) string {
	targets := repo.targets(w)
	for _, target := range targets {
		if repo.source.Descends(ctx, target.Commit, w.commit) {
			return "merged into " + target.Name
		}
	}
	for _, target := range targets {
		holds := func(base string) bool { return repo.source.Holds(ctx, target.Commit, base, w.commit) != "" }
		if slices.ContainsFunc(repo.bases(ctx, w, target.Commit), holds) {
			return "squashed or rebased into " + target.Name
		}
	}
	return repo.applied(ctx, w)
}

// targets are the branches into which work is merged: the run's own, those that are checked out, and the default one.
// A branch that was only pushed is not merged.
func (repo repository) targets(w work) []workspace.Branch {
	names := append([]string{w.run.Repository.Branch}, usualDefaults...)
	if w.run.Handoff != nil {
		names = append(names, w.run.Handoff.Base)
	}
	for _, b := range repo.branches {
		if b.Remote && b.Target != "" {
			names = append(names, withoutRemote(b.Target))
		}
	}
	var targets []workspace.Branch
	for _, b := range repo.branches {
		name := b.Name
		if b.Remote {
			name = withoutRemote(name)
		}
		wanted := slices.Contains(names, name) || b.Worktree != ""
		if wanted && b.Target == "" && !strings.HasPrefix(name, workspace.OwnBranchPrefix) {
			targets = append(targets, b)
		}
	}
	return targets
}

func withoutRemote(name string) string {
	_, branch, _ := strings.Cut(name, "/")
	return branch
}

// bases are the commits from which the branch's change is measured, so that nothing below it would be lost:
// where it left the target, and the run's own base if that is kept elsewhere.
func (repo repository) bases(ctx context.Context, w work, target string) []string {
	var bases []string
	if fork, found := repo.source.ForkPoint(ctx, target, w.commit); found {
		bases = append(bases, fork)
	}
	if w.base == "" || slices.Contains(bases, w.base) {
		return bases
	}
	committed := w.base
	inRunFolder := w.base == w.run.Snapshot.Commit && store.Exists(repo.home.Run(w.run.ID).Path(store.PackFile))
	if inRunFolder && repo.stillHas(ctx, target, w.run) {
		committed = w.run.Snapshot.Head
	}
	has := func(b workspace.Branch) bool { return repo.source.Descends(ctx, b.Commit, committed) }
	if slices.ContainsFunc(repo.targets(w), has) {
		bases = append(bases, w.base)
	}
	return bases
}

// stillHas reports whether the user has each file that was untracked when a run began. Its branch holds those too, and
// may be the last place where they can be seen.
func (repo repository) stillHas(ctx context.Context, target string, r *record.Record) bool {
	committed, _ := repo.source.Files(ctx, target) // what cannot be shown keeps the branch
	gone := func(file string) bool {
		return !store.Exists(filepath.Join(r.Repository.Root, file)) && !slices.Contains(committed, file)
	}
	return !slices.ContainsFunc(r.Snapshot.Untracked, gone)
}

// applied names a working tree into which `synod apply` has put the result, and that still has all of it.
func (repo repository) applied(ctx context.Context, w work) string {
	if w.commit != w.run.Commit || !store.Exists(repo.home.Run(w.run.ID).Path(store.AppliedFile)) {
		return ""
	}
	roots, _ := repo.source.Worktrees(ctx) // what cannot be shown keeps the branch
	for _, root := range roots {
		worktree := repo.source.InWorktree(root)
		head, _ := worktree.Lookup(ctx, "HEAD")
		for _, base := range repo.bases(ctx, w, head) {
			share, err := worktree.ShareOfWorkingTree(ctx, repo.home, base, w.commit)
			if err == nil && share == workspace.ShareAll {
				return "applied in " + root
			}
		}
	}
	return ""
}
