package activities

import (
	"context"
	"errors"
	"fmt"

	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/forge"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// The activities that send a revision.
const (
	PushRevision     Activity[BranchRequest, PushedRevision] = "push-revision"
	AnnounceRevision Activity[Target, Opened]                = "announce-revision"
)

func (a *Activities) registerRevision(r Registry) {
	register(r, TryBase, withHeartbeat(a, a.TryBase))
	register(r, PushRevision, withHeartbeat(a, a.PushRevision))
	register(r, AnnounceRevision, withHeartbeat(a, a.AnnounceRevision))
}

// revisionTarget is the branch and the pull request to which a revision goes.
type revisionTarget struct {
	spec   *frozen.Spec
	source workspace.Source
	shell  proc.Environment
}

func targetOf(folder store.Folder) (revisionTarget, error) {
	spec, err := folder.Spec()
	if err != nil {
		return revisionTarget{}, err
	}
	shell, err := ownShell(folder)
	return revisionTarget{spec: spec, source: workspace.OpenFor(folder, spec.Repository).AsUser(shell), shell: shell}, err
}

// look reports whether the remote's branch has the commit. If not, moved says why it may not get it, if it may not.
func (t revisionTarget) look(ctx context.Context, commit string) (has bool, moved string, err error) {
	route, revision := t.spec.Build.Route, t.spec.Revision()
	tip, err := t.source.FetchTip(ctx, route.Push.Name, route.Branch)
	if err != nil {
		return false, "", err
	}
	if tip != "" && t.source.Descends(ctx, tip, commit) {
		return true, "", nil
	}
	state, err := t.pullState(ctx)
	const outcome = "nothing was pushed, since %s; the work is on the branch %s"
	kept := t.spec.ResultBranch()
	switch {
	case err != nil:
	case state != handoff.PullOpen:
		moved = fmt.Sprintf(outcome, "the pull request is "+string(state), kept)
	case tip == revision.Head:
	case tip == "":
		moved = fmt.Sprintf(outcome, "somebody has deleted "+route.Branch, kept)
	default:
		why := fmt.Sprintf("somebody has moved %s to %.10s", route.Branch, tip)
		moved = fmt.Sprintf(outcome, why, kept) + ", so merge that yourself, or revise again on the new head"
	}
	return false, moved, err
}

// pullState takes a branch that has no pull request for an open one.
func (t revisionTarget) pullState(ctx context.Context) (handoff.PullState, error) {
	pull := t.spec.Revision().Pull
	if pull == nil {
		return handoff.PullOpen, nil
	}
	host, err := forge.Open(ctx, pull.Repo, t.shell)
	if err != nil {
		return "", err
	}
	current, err := host.Pull(ctx, pull.Number)
	return current.State, err
}

// PushedRevision has Moved set if nothing was pushed, and nothing will be.
type PushedRevision struct {
	Moved string `json:"moved,omitempty"`
}

// PushRevision moves the branch forward from the head on which the revision began, and from no other.
func (a *Activities) PushRevision(ctx context.Context, in BranchRequest) (PushedRevision, error) {
	target, err := targetOf(a.Home.Run(in.Run))
	if err != nil {
		return PushedRevision{}, err
	}
	has, moved, err := target.look(ctx, in.Commit)
	if has || moved != "" || err != nil {
		return PushedRevision{Moved: moved}, err
	}
	errPush := a.Push(ctx, in)
	if errPush == nil {
		return PushedRevision{}, nil
	}
	// Somebody may have been faster, or only the remote's answer was lost.
	has, moved, err = target.look(ctx, in.Commit)
	if has || moved != "" {
		return PushedRevision{Moved: moved}, nil
	}
	return PushedRevision{}, errors.Join(errPush, err)
}
