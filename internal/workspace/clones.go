package workspace

import (
	"context"
	"slices"
	"strings"
)

// HasAny reports whether the repository has one of the commits.
func (s Source) HasAny(ctx context.Context, commits ...string) bool {
	return slices.ContainsFunc(commits, func(commit string) bool {
		_, found := s.git.Commit(ctx, commit)
		return found
	})
}

// SharesHistory reports whether other has one of the commits with which the history of this repository's HEAD starts.
func (s Source) SharesHistory(ctx context.Context, other Source) bool {
	roots, _ := s.git.Line(ctx, "rev-list", "--max-parents=0", "HEAD") // with no commit there is no history
	return other.HasAny(ctx, strings.Fields(roots)...)
}

// HasWhole reports whether the repository has the commits with all their files and history.
func (s Source) HasWhole(ctx context.Context, commits []string) bool {
	revisions := strings.Join(commits, "\n") + "\n"
	_, err := s.git.Feed(ctx, []byte(revisions),
		"rev-list", "--objects", "--quiet", "--missing=allow-promisor", "--stdin", "--not", "--all")
	return err == nil
}

// CopyCommits brings commits from another repository on this machine. It changes no ref.
func (s Source) CopyCommits(ctx context.Context, from Source, commits []string) error {
	// Only version 2 of the protocol serves a commit that no ref names.
	repo := s.git.Unattended().Configured("protocol.version=2")
	fetch := []string{"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--"}
	return repo.Run(ctx, slices.Concat(fetch, []string{from.GitDir}, commits)...)
}
