package workspace

import (
	"context"
	"strings"

	"github.com/synod/synod/internal/text"
)

// Changed lists the paths that differ between two trees or commits.
func (s Source) Changed(ctx context.Context, from, to string) ([]string, error) {
	return s.git.List(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", from, to)
}

// Patch is that difference in the form that `git apply` takes.
func (s Source) Patch(ctx context.Context, from, to string) ([]byte, error) {
	return s.git.Feed(ctx, nil, "diff-tree", "-r", "--patch", "--binary", from, to)
}

// Lookup resolves a revision, and reports whether it names a commit.
func (s Source) Lookup(ctx context.Context, revision string) (string, bool) {
	return s.git.Commit(ctx, revision)
}

// Descends reports whether commit has ancestor in its history.
func (s Source) Descends(ctx context.Context, commit, ancestor string) bool {
	return s.git.Run(ctx, "merge-base", "--is-ancestor", ancestor, commit) == nil
}

// Message is a commit's message.
func (s Source) Message(ctx context.Context, commit string) (string, error) {
	message, err := s.git.Line(ctx, "show", "--no-patch", "--no-show-signature", "--format=%B", commit)
	return strings.TrimSpace(message), err
}

// Dirty reports whether the user's checkout has work that is not committed.
func (s Source) Dirty(ctx context.Context) bool {
	status, _ := s.git.Line(ctx, "status", "--porcelain")
	return status != ""
}

// Commit makes a commit as the user would: in their name, and signed if they sign.
func (s Source) Commit(ctx context.Context, tree, message string, parents ...string) (string, error) {
	author := s.git.Unattended()
	if author.Run(ctx, "var", "GIT_COMMITTER_IDENT") != nil {
		author = author.Anonymous()
	}
	args := []string{"commit-tree", tree}
	if sign, _ := author.Line(ctx, "config", "--type=bool", "commit.gpgSign"); sign == "true" {
		args = append(args, "--gpg-sign")
	}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	commit, err := author.Feed(ctx, []byte(strings.TrimSpace(text.Safe(message))+"\n"), args...)
	return strings.TrimSpace(string(commit)), err
}

// Draft is a commit for synod's own use, which goes on no branch.
func (s Source) Draft(ctx context.Context, tree string, parents ...string) (string, error) {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", "Draft", tree}
	for _, parent := range parents {
		args = append(args, "-p", parent)
	}
	return s.git.Anonymous().Line(ctx, args...)
}
