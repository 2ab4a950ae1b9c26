package activities

import (
	"context"

	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// MergeRequest merges two commits.
type MergeRequest struct {
	Step
	Ours   string `json:"ours"`
	Theirs string `json:"theirs"`
	// Resolved means that the user has worked on the conflict in the build checkout.
	Resolved bool `json:"mended,omitempty"`
}

// Merge needs the build checkout only for a conflict, which it puts there for the user to resolve.
func (a *Activities) Merge(ctx context.Context, in MergeRequest) (Committed, error) {
	return withStep(ctx, a, in.Step, func(s *step) (result Committed, err error) {
		tree, conflicts, err := s.mergeTrees(ctx, in)
		if err != nil {
			return result, err
		}
		if len(conflicts) > 0 {
			detail := text.Clip(text.Capped(conflicts, 20), 2000)
			return Committed{Conflict: control.Obstacle{Detail: detail, Dir: s.checkout.Work()}}, nil
		}
		result.Commit, err = s.commit(ctx, tree, "Merge stages of "+s.spec.ResultBranch(), in.Ours, in.Theirs)
		return result, err
	})
}

// mergeTrees returns the merged tree, and the conflicts that the user has yet to resolve.
func (s *step) mergeTrees(ctx context.Context, in MergeRequest) (tree string, conflicts []string, err error) {
	tree, conflicts, err = s.source.MergeTrees(ctx, in.Ours, in.Theirs)
	if err != nil || len(conflicts) == 0 {
		return tree, nil, err
	}
	if !in.Resolved {
		return tree, conflicts, s.checkOutConflict(ctx, tree, in)
	}
	resolved, err := s.checkout.Capture(ctx, s.setup.Include)
	if err != nil {
		return "", nil, err
	}
	return resolved.Tree, s.checkout.Conflicted(conflicts), nil
}

func (s *step) checkOutConflict(ctx context.Context, tree string, in MergeRequest) error {
	draft, err := s.source.Draft(ctx, tree, in.Ours, in.Theirs)
	if err != nil {
		return err
	}
	contents := workspace.Contents{Commit: draft}
	if _, err := s.checkout.Restore(ctx, contents); err != nil {
		return err
	}
	return s.checkout.Seal(ctx, contents)
}
