package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/text"
)

// Transplant makes the tree of onto with the change from base to commit, and names the files that conflict.
func (s Source) Transplant(ctx context.Context, base, commit, onto string) (tree string, conflicts []string, err error) {
	// Two children of base make git take that for the merge base, whatever their histories are.
	ours, errOurs := s.Draft(ctx, onto+"^{tree}", base)
	theirs, errTheirs := s.Draft(ctx, commit+"^{tree}", base)
	if err := errors.Join(errOurs, errTheirs); err != nil {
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
	if tree, conflicts, err := s.Transplant(ctx, base, commit, tip); err == nil && len(conflicts) == 0 && s.SameTree(ctx, tree, tip) {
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
	patch, errPatch := s.git.Feed(ctx, nil, "diff-tree", "-r", "--patch", "--binary", base, commit)
	commits, errList := s.git.Feed(ctx, nil, "rev-list", "--no-merges", "--max-count=2000", tip, "^"+base)
	patches, errPatches := s.git.Feed(ctx, commits, "diff-tree", "--stdin", "-r", "--patch", "--binary")
	wanted, theirs := patchIDs(ctx, s.git, patch), patchIDs(ctx, s.git, patches)
	if errors.Join(errPatch, errList, errPatches) != nil || len(wanted) == 0 {
		return ""
	}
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
