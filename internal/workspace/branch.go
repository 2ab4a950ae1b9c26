package workspace

import (
	"context"
	"fmt"
	"slices"
)

// SetBranch points one of synod's branches at a commit. The branch may lose commits only if its tip is among own,
// which synod has put there. It is never moved while the user has it checked out.
func (s Source) SetBranch(ctx context.Context, name, commit string, own ...string) error {
	ref := "refs/heads/" + name
	tip, exists := s.git.Commit(ctx, ref)
	if tip == commit {
		return nil
	}
	if !exists {
		return s.git.Run(ctx, "branch", "--no-track", "--", name, commit)
	}
	if !slices.Contains(own, tip) && !s.Descends(ctx, commit, tip) {
		return fmt.Errorf("somebody has moved the branch %[1]s to %.10[2]s, and synod does not overwrite that; "+
			"keep those commits under another name, with `git branch --move %[1]s NAME`", name, tip)
	}
	worktree, err := s.git.Line(ctx, "for-each-ref", "--format=%(worktreepath)", ref)
	if err != nil {
		return err
	}
	if worktree != "" {
		return fmt.Errorf("the branch %s is checked out in %s; switch to another there", name, worktree)
	}
	// With the old value given, git refuses if the branch has moved since it was read.
	return s.git.Run(ctx, "update-ref", "-m", "synod: replace the commit", ref, commit, tip)
}
