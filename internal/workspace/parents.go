package workspace

import (
	"context"
	"strings"

	"github.com/synod/synod/internal/fault"
)

// Parents lists a commit's parents. It reads the commit itself, since a shallow clone makes its oldest one look like
// the first of all.
func (s Source) Parents(ctx context.Context, commit string) ([]string, error) {
	content, err := s.git.Line(ctx, "cat-file", "commit", commit)
	if err != nil {
		return nil, err
	}
	header, _, _ := strings.Cut(content, "\n\n")
	var parents []string
	for line := range strings.SplitSeq(header, "\n") {
		if parent, found := strings.CutPrefix(line, "parent "); found {
			parents = append(parents, parent)
		}
	}
	if len(parents) > 0 && !s.Has(ctx, parents[0]) {
		return nil, fault.Usage("this shallow clone lacks the parent of commit %.10s", commit).
			Next("run `git fetch --deepen=1`")
	}
	return parents, nil
}

// EmptyCommit makes a commit with no files, with which the first commit of all can be compared.
func (s Source) EmptyCommit(ctx context.Context) (string, error) {
	tree, err := s.emptyTree(ctx)
	if err != nil {
		return "", err
	}
	return s.Draft(ctx, tree)
}

func (s Source) emptyTree(ctx context.Context) (string, error) {
	return s.git.Line(ctx, "hash-object", "-t", "tree", "-w", "--stdin")
}

// LatestChange is the last commit on head's own line that changes a file, or nothing if there is none.
func (s Source) LatestChange(ctx context.Context, head string) string {
	commit, _ := s.git.Line(ctx, "rev-list", "--max-count=1", "--first-parent", head, "--", ".")
	return commit
}
