package activities

import (
	"context"

	"github.com/synod/synod/internal/handoff"
)

// TryBase is the activity of that name.
const TryBase Activity[BaseRequest, TriedBase] = "try-base"

// BaseRequest names the commit that is to be pushed.
type BaseRequest struct {
	Step
	// Approved means that a push of it may have been tried.
	Approved bool `json:"approved,omitempty"`
}

// TriedBase is how a commit stands to the remote as that is now. Its merge has had no check yet.
type TriedBase struct {
	handoff.Merge
	// Empty means that the base has all of the commit's work.
	Empty bool `json:"empty,omitempty"`
	// Sent means that the commit is approved, and that the remote's branch has it already.
	Sent bool `json:"sent,omitempty"`
	// Moved says why a revision can no longer be pushed.
	Moved string `json:"moved,omitempty"`
}

// TryBase fetches the base, and merges the step's commit into it without a checkout.
func (a *Activities) TryBase(ctx context.Context, in BaseRequest) (TriedBase, error) {
	return withStep(ctx, a, in.Step, func(s *step) (tried TriedBase, err error) {
		route := s.spec.Build.Route
		shell, err := ownShell(s.folder)
		if err != nil {
			return tried, err
		}
		online := s.source.AsUser(shell)
		has := false
		if route.Revision != nil {
			target := revisionTarget{spec: s.spec, source: online, shell: shell}
			has, tried.Moved, err = target.look(ctx, s.Commit)
		} else if in.Approved {
			has, err = online.HasPushed(ctx, route.Push.Name, route.Branch, s.Commit)
		}
		tried.Sent = has && in.Approved
		if err != nil || tried.Sent || tried.Moved != "" {
			return tried, err
		}
		tried.Name = route.Base
		tried.Base, err = online.Fetch(ctx, route.Target.Name, "refs/heads/"+route.Base)
		if err != nil {
			return tried, err
		}
		return s.mergeInto(ctx, tried)
	})
}

func (s *step) mergeInto(ctx context.Context, tried TriedBase) (TriedBase, error) {
	tree, conflicts, err := s.source.MergeTrees(ctx, tried.Base, s.Commit)
	if err != nil {
		return tried, err
	}
	tried.Conflicts = firstPaths(conflicts)
	tried.Empty = len(conflicts) == 0 && s.source.SameTree(ctx, tree, tried.Base)
	if len(conflicts) > 0 || tried.Empty || s.source.Descends(ctx, s.Commit, tried.Base) {
		return tried, nil
	}
	tried.Commit, err = s.source.Draft(ctx, tree, tried.Base, s.Commit)
	if err != nil {
		return tried, err
	}
	return tried, s.source.Keep(ctx, s.folder, s.Name, tried.Commit, s.Commit)
}
