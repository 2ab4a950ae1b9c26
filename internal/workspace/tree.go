package workspace

import (
	"context"
	"strings"

	"github.com/synod/synod/internal/git"
)

// Tree is the id of a commit's files.
func (s Source) Tree(ctx context.Context, commit string) (string, error) {
	return s.git.Line(ctx, "rev-parse", "--verify", "--end-of-options", commit+"^{tree}")
}

type entry struct{ mode, object, path string }

func (e entry) isFile() bool { return e.mode != gitlinkMode && e.mode != symlinkMode }

func listTree(ctx context.Context, repo git.Repo, commit string) ([]entry, error) {
	lines, err := repo.List(ctx, "ls-tree", "-r", "-z", commit)
	entries := make([]entry, len(lines))
	for i, line := range lines {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about)
		entries[i] = entry{fields[0], fields[2], path}
	}
	return entries, err
}
