package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/store"
)

// OpenWorktree checks a branch out in dir for the user, and makes the branch at commit if it is missing.
// A worktree that is there already stays as it is.
func (s Source) OpenWorktree(ctx context.Context, dir, branch, commit string) error {
	if HasWorktree(dir) {
		return nil
	}
	if _, exists := s.git.Commit(ctx, "refs/heads/"+branch); !exists {
		if err := s.SetBranch(ctx, branch, commit); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(dir), store.DirMode); err != nil {
		return err
	}
	// Git remembers a worktree whose folder the user has deleted. With none to forget, this fails and does nothing.
	_ = s.git.Run(ctx, "worktree", "remove", "--", dir)
	if err := s.git.Run(ctx, "worktree", "add", "--", dir, branch); err != nil {
		return fmt.Errorf("the branch %s cannot be checked out: %w", branch, err)
	}
	return nil
}

// HasWorktree reports whether OpenWorktree has made one in dir.
func HasWorktree(dir string) bool { return store.Exists(filepath.Join(dir, ".git")) }
