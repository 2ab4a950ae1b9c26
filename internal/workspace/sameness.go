package workspace

import (
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/git"
)

// Proof is how two pieces of work were shown to be the same.
type Proof string

// The proofs.
const (
	ByAncestry Proof = "ancestry"
	ByPatchID  Proof = "patch id"
	ByTree     Proof = "tree"
)

// Holds proves that tip has the change from base to commit, if it can.
func (s Source) Holds(ctx context.Context, tip, base, commit string) Proof {
	if s.Descends(ctx, tip, commit) {
		return ByAncestry
	}
	if s.FindPatch(ctx, tip, base, commit) != "" {
		return ByPatchID
	}
	tree, conflicts, err := s.Rebase(ctx, base, commit, tip)
	if err == nil && len(conflicts) == 0 && s.SameTree(ctx, tree, tip) {
		return ByTree
	}
	return ""
}

// SameTree reports whether two commits or trees have the same files.
func (s Source) SameTree(ctx context.Context, a, b string) bool {
	changed, err := s.Changed(ctx, a, b)
	return err == nil && len(changed) == 0
}

// FindPatch returns the commit of tip's, since base, that makes the same change as commit does to base.
func (s Source) FindPatch(ctx context.Context, tip, base, commit string) string {
	patch, err := s.Patch(ctx, base, commit)
	if err != nil {
		return ""
	}
	wanted := patchIDs(ctx, s.git, patch)
	if len(wanted) == 0 {
		return ""
	}
	commits, err := s.git.Feed(ctx, nil, "rev-list", "--no-merges", "--max-count=2000", tip, "^"+base)
	if err != nil {
		return ""
	}
	patches, err := s.git.Feed(ctx, commits, "diff-tree", "--stdin", "-r", "--patch", "--binary")
	if err != nil {
		return ""
	}
	theirs := patchIDs(ctx, s.git, patches)
	if i := slices.Index(theirs, wanted[0]); i >= 0 {
		return theirs[i+1]
	}
	return ""
}

// patchIDs alternates patch ids with their commits. White space counts, since in some languages it is code.
func patchIDs(ctx context.Context, repo git.Repo, patches []byte) []string {
	out, _ := repo.Feed(ctx, patches, "patch-id", "--verbatim")
	return strings.Fields(string(out))
}
