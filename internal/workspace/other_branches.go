package workspace

import (
	"context"
	"fmt"
	"strings"
)

// BranchTip is a branch with its commit, and the worktree in which it is checked out, if it is.
type BranchTip struct{ Name, Commit, Worktree string }

// OtherBranches lists the local branches and the remotes' default branches, the latest first.
// It leaves out this checkout's branch, and those that synod has made.
func (s Source) OtherBranches(ctx context.Context, most int) ([]BranchTip, error) {
	const format = "--format=%(refname:lstrip=2)%00%(objectname)%00%(worktreepath)%00"
	out, err := s.git.Line(ctx, "for-each-ref", "--sort=-committerdate", format, "refs/heads", "refs/remotes/*/HEAD")
	var tips []BranchTip
	for fields := strings.Split(out, "\x00"); len(fields) >= 3 && len(tips) < most; fields = fields[3:] {
		tip := BranchTip{Name: strings.TrimSpace(fields[0]), Commit: fields[1], Worktree: fields[2]}
		if tip.Name != s.Branch && !strings.HasPrefix(tip.Name, "synod/") {
			tips = append(tips, tip)
		}
	}
	return tips, err
}

// CommitsChanging lists the latest commits of HEAD's history that have changed a file.
func (s Source) CommitsChanging(ctx context.Context, path string, most int) ([]string, error) {
	head, born := s.Lookup(ctx, "HEAD")
	if !born {
		return nil, nil
	}
	out, err := s.git.Line(ctx, "rev-list", "--full-history", fmt.Sprint("--max-count=", most), head, "--", path)
	return strings.Fields(out), err
}
