package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/store"
)

// Graft is Narrow, after which the files in contents get exactly that text. The checkout need not hold any commit.
func (w BuildCheckout) Graft(
	ctx context.Context, commit, tree string, paths []string, contents map[string]string,
) (string, error) {
	for _, dir := range []string{w.Work(), w.path(ownGitDir)} {
		if err := os.MkdirAll(dir, store.DirMode); err != nil {
			return "", err
		}
	}
	narrowed, err := w.Narrow(ctx, commit, tree, paths)
	if err != nil || len(contents) == 0 {
		return narrowed, err
	}
	repo, err := w.asSource(ctx, narrowed)
	if err != nil {
		return "", err
	}
	var entries []string
	for _, path := range slices.Sorted(maps.Keys(contents)) {
		blob, err := repo.Feed(ctx, []byte(contents[path]), "hash-object", "-w", "--no-filters", "--stdin")
		if err != nil {
			return "", err
		}
		entries = append(entries, fmt.Sprintf("100644 %s\t%s", strings.TrimSpace(string(blob)), path))
	}
	if _, err := repo.Feed(ctx, git.Join(entries), "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return repo.Line(ctx, "write-tree")
}
