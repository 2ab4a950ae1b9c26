package workspace

import (
	"context"
	"strings"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/run"
)

// Bisection is a `git bisect` in a git directory of its own, which borrows the source's objects and checks nothing out.
type Bisection struct{ git git.Repo }

// Bisect starts a bisection in dir.
func (s Source) Bisect(ctx context.Context, dir, bad, good string) (Bisection, error) {
	own := s.Checkout(dir)
	if err := own.initGit(ownGitDir, bad); err != nil {
		return Bisection{}, err
	}
	repo := git.In(dir).Inheriting(s.shell).Isolated().With("GIT_DIR=" + own.path(ownGitDir))
	b := Bisection{repo.Configured("core.bare=true")}
	return b, b.git.Run(ctx, "bisect", "start", "--no-checkout", bad, good, "--")
}

// Next is the commit that git wants tested.
func (b Bisection) Next(ctx context.Context) (string, error) {
	return b.git.Line(ctx, "rev-parse", "--verify", "BISECT_HEAD")
}

// Mark tells git how a commit has fared. Git also fails when it has no commit left to ask for.
func (b Bisection) Mark(ctx context.Context, commit string, mark run.BisectMark) error {
	return b.git.Run(ctx, "bisect", string(mark), commit)
}

// Suspects lists the commits that can still be the first bad one, starting with the one that is known to be bad.
func (b Bisection) Suspects(ctx context.Context) ([]string, error) {
	out, err := b.git.Line(ctx, "rev-list", "--topo-order", "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*", "--")
	return strings.Fields(out), err
}

// ParentsOf lists a commit's parents as git sees them, so the oldest commit of a shallow clone has none.
func (s Source) ParentsOf(ctx context.Context, commit string) ([]string, error) {
	out, err := s.git.Line(ctx, "rev-parse", commit+"^@")
	return strings.Fields(out), err
}
