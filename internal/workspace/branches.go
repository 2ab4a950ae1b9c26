package workspace

import (
	"context"
	"fmt"
	"strings"
)

// OwnBranchPrefix starts the name of every branch that synod makes.
const OwnBranchPrefix = "synod/"

// Branch is a local or a remote-tracking branch.
type Branch struct {
	// Name has the remote in front, for a remote-tracking branch.
	Name, Commit string
	Remote       bool
	// Target is the branch to which a symbolic one leads, such as a remote's HEAD.
	Target string
	// Worktree is where it is checked out, if anywhere.
	Worktree string
}

// Branches lists the repository's branches.
func (s Source) Branches(ctx context.Context) ([]Branch, error) {
	const format = "--format=%(refname)%00%(objectname)%00%(symref:lstrip=2)%00%(worktreepath)%00"
	out, err := s.git.Line(ctx, "for-each-ref", format, "refs/heads", "refs/remotes")
	if err != nil {
		return nil, err
	}
	var branches []Branch
	for fields := strings.Split(out, "\x00"); len(fields) > 4; fields = fields[4:] {
		name, remote := strings.CutPrefix(strings.TrimPrefix(fields[0], "\n"), "refs/remotes/")
		name = strings.TrimPrefix(name, "refs/heads/")
		branches = append(branches,
			Branch{Name: name, Commit: fields[1], Remote: remote, Target: fields[2], Worktree: fields[3]})
	}
	return branches, nil
}

// Worktrees lists the folders in which the repository is checked out.
func (s Source) Worktrees(ctx context.Context) ([]string, error) {
	lines, err := s.git.List(ctx, "worktree", "list", "--porcelain", "-z")
	var roots []string
	for _, line := range lines {
		if root, found := strings.CutPrefix(line, "worktree "); found {
			roots = append(roots, root)
		}
	}
	return roots, err
}

// InWorktree is the same repository, seen from another of its worktrees.
func (s Source) InWorktree(root string) Source {
	s.Root = root
	s.git = s.git.At(root)
	return s
}

// ForkPoint is the latest commit that two commits share, if there is one.
func (s Source) ForkPoint(ctx context.Context, a, b string) (string, bool) {
	commit, err := s.git.Line(ctx, "merge-base", a, b)
	return commit, err == nil
}

// DeleteBranch deletes a local branch unless it has moved. Git refuses one that is checked out, rebased or bisected.
func (s Source) DeleteBranch(ctx context.Context, b Branch) error {
	if tip, _ := s.git.Commit(ctx, "refs/heads/"+b.Name); tip != b.Commit {
		return fmt.Errorf("the branch %s has just been moved", b.Name)
	}
	return s.git.Run(ctx, "branch", "--delete", "--force", "--", b.Name)
}
