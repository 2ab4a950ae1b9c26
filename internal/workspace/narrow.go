package workspace

import (
	"context"
	"fmt"

	"github.com/synod/synod/internal/git"
)

// Added lists the files that only the second tree has. One that was moved from elsewhere is not among them.
func (s Source) Added(ctx context.Context, from, to string) ([]string, error) {
	return s.git.List(ctx, "diff-tree", "-r", "-z", "--name-only", "-M", "--no-rename-empty", "--diff-filter=A", from, to)
}

// Narrow returns the tree of commit with only those of the changes to tree that are at the given paths.
func (w BuildCheckout) Narrow(ctx context.Context, commit, tree string, paths []string) (string, error) {
	raw, err := w.source.git.List(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", commit, tree)
	if err != nil {
		return "", err
	}
	wanted := map[string]bool{}
	for _, path := range paths {
		wanted[path] = true
	}
	var entries []string
	for _, f := range parseRaw(raw) {
		if wanted[f.Path] { // the mode of a deleted file removes its entry
			entries = append(entries, fmt.Sprintf("%s %s\t%s", f.after.mode, f.after.id, f.Path))
		}
	}
	repo, err := w.asSource(ctx, commit)
	if err != nil {
		return "", err
	}
	if _, err := repo.Feed(ctx, git.Join(entries), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return repo.Line(ctx, "write-tree")
}
