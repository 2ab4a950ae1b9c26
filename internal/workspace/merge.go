package workspace

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"github.com/synod/synod/internal/text"
)

// MergeTrees merges two commits without a checkout. A file with a conflict gets markers.
func (s Source) MergeTrees(ctx context.Context, ours, theirs string) (tree string, conflicts []string, err error) {
	out, err := s.git.List(ctx, "merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", ours, theirs)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 && len(out) > 0 {
		return out[0], slices.DeleteFunc(out[1:], func(path string) bool { return path == "" }), nil
	}
	if err != nil {
		return "", nil, err
	}
	return out[0], nil, nil
}

// Rebase makes the tree of onto with the change from base to commit, and names the files that conflict.
func (s Source) Rebase(
	ctx context.Context, base, commit, onto string,
) (tree string, conflicts []string, err error) {
	// Two children of base make git take that for the merge base, whatever their histories are.
	ours, err := s.Draft(ctx, onto+"^{tree}", base)
	if err != nil {
		return "", nil, err
	}
	theirs, err := s.Draft(ctx, commit+"^{tree}", base)
	if err != nil {
		return "", nil, err
	}
	return s.MergeTrees(ctx, ours, theirs)
}

// Join is a draft commit that has all of the commits, which must merge cleanly.
func (s Source) Join(ctx context.Context, commits []string) (string, error) {
	joined := commits[0]
	for _, commit := range commits[1:] {
		tree, conflicts, err := s.MergeTrees(ctx, joined, commit)
		if len(conflicts) > 0 {
			err = fmt.Errorf("the stages that have landed conflict with each other in %s", text.Capped(conflicts, 10))
		}
		if err != nil {
			return "", err
		}
		if joined, err = s.Draft(ctx, tree, joined, commit); err != nil {
			return "", err
		}
	}
	return joined, nil
}
