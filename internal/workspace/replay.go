package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/store"
)

// Reviewed is what a review has seen: the change from Base to Commit, in the files at Paths.
type Reviewed struct {
	Base, Commit string
	Paths        []string
}

// Replay returns a commit that is base with the reviewed change on it, as a rebase would put it there. Whatever differs
// from that commit has not been reviewed. A file in which the change conflicts stays as base has it, so all that the
// branch does to it counts as new. index is a scratch file.
func (s Source) Replay(ctx context.Context, seen Reviewed, base, index string) (commit string, err error) {
	merge := treeMerge{tree: seen.Commit}
	if seen.Base != base {
		merge, err = s.mergeOnto(ctx, seen.Base, seen.Commit, base)
	}
	if err != nil {
		return "", err
	}
	conflicts := map[string]bool{}
	for path := range merge.conflicts {
		conflicts[merge.realPath(path)] = true
	}
	paths := slices.DeleteFunc(slices.Clone(seen.Paths), func(path string) bool { return conflicts[path] })
	tree, err := s.overlayTree(ctx, base, merge.tree, paths, index)
	if err != nil {
		return "", err
	}
	return s.Draft(ctx, tree)
}

// Overlay returns a child of commit in which the files at paths are as from has them. index is a scratch file.
func (s Source) Overlay(ctx context.Context, commit, from string, paths []string, index string) (string, error) {
	tree, err := s.overlayTree(ctx, commit, from, paths, index)
	if err != nil {
		return "", err
	}
	return s.Draft(ctx, tree, commit)
}

func (s Source) overlayTree(
	ctx context.Context, onto, from string, paths []string, index string,
) (tree string, err error) {
	wanted := map[string]bool{}
	for _, path := range paths {
		wanted[path] = true
	}
	raw, err := s.git.List(ctx, "diff-tree", "-r", "--raw", "-z", "--no-renames", "--ignore-submodules=none", onto, from)
	if err != nil {
		return "", err
	}
	var entries []string
	for _, file := range parseRaw(raw) {
		if wanted[file.Path] { // the mode of a deleted file is 0, which removes it
			entries = append(entries, fmt.Sprintf("%s %s\t%s", file.after.mode, file.after.id, file.Path))
		}
	}
	defer func() { err = errors.Join(err, store.Remove(index)) }()
	repo, err := s.withIndexOf(ctx, onto, index)
	if err != nil {
		return "", err
	}
	if _, err := repo.Feed(ctx, git.Join(entries), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return repo.Line(ctx, "write-tree", "--missing-ok")
}

// Has reports whether the repository has all of these commits or trees.
func (s Source) Has(ctx context.Context, revisions ...string) bool {
	for _, revision := range revisions {
		if _, err := s.Tree(ctx, revision); err != nil {
			return false
		}
	}
	return true
}
