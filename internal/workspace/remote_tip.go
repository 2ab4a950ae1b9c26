package workspace

import (
	"context"
	"errors"
	"strings"
)

type noRefError struct{ remote, ref string }

func (e noRefError) Error() string { return "the remote " + e.remote + " has no " + e.ref }

// FetchTip is Fetch for a branch that the remote may lack, in which case the commit is empty.
func (s Source) FetchTip(ctx context.Context, remote, branch string) (string, error) {
	commit, err := s.Fetch(ctx, remote, "refs/heads/"+branch)
	if _, lacks := errors.AsType[noRefError](err); lacks {
		return "", nil
	}
	return commit, err
}

// HasPushed reports whether a remote's branch has a commit.
func (s Source) HasPushed(ctx context.Context, remote, branch, commit string) (bool, error) {
	tip, err := s.FetchTip(ctx, remote, branch)
	return tip != "" && s.Descends(ctx, tip, commit), err
}

// RemoteNames lists the repository's remotes.
func (s Source) RemoteNames(ctx context.Context) []string {
	out, _ := s.git.Line(ctx, "remote")
	return strings.Fields(out)
}

// Adds reports whether merging a commit into the base would change a file, or conflict.
func (s Source) Adds(ctx context.Context, commit, base string) (bool, error) {
	tree, conflicts, err := s.MergeTrees(ctx, base, commit)
	if err != nil {
		return false, err
	}
	return len(conflicts) > 0 || !s.SameTree(ctx, tree, base), nil
}

// AsUser is the repository with the user's whole environment, which git may need to reach a remote.
func (s Source) AsUser(shell []string) Source {
	s.git = s.git.With(shell...).Unattended()
	return s
}
