package client

import (
	"context"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/workspace"
)

// Work returns the commits between which lies the run's result, or one stage's work, verified or not.
func (r *Run) Work(stage string) (base, commit string, err error) {
	current, err := r.Record()
	if err != nil {
		return "", "", err
	}
	var begun []string
	for _, s := range current.Stages {
		if s.ID == stage && s.Commit != "" {
			return s.Base, s.Commit, nil
		}
		if s.Commit != "" {
			begun = append(begun, s.ID)
		}
	}
	switch {
	case stage == "" && current.Commit != "":
		return current.Base, current.Commit, nil
	case len(begun) > 0:
		return "", "", fault.Usage("run %s has no such verified result", r.ID).Next("take one stage as it stands with --stage %s", strings.Join(begun, " or "))
	default:
		return "", "", fault.Usage("run %s has made no commit", r.ID).Next("see `synod status %s`", r.ID)
	}
}

// Source is the repository that has the run's commits: here, if that is a worktree of the run's, or any clone for a run on a pool.
func (r *Run) Source(ctx context.Context, here workspace.Source) (workspace.Source, error) {
	switch {
	case r.Spec.Pool == nil && here.GitDir == r.Spec.Repository.GitDir:
		return here, nil
	case r.Spec.Pool == nil:
		return workspace.Open(r.Spec.Repository), nil
	case !here.Related(ctx, r.Spec.Pool.Cargo):
		return here, fault.Usage("this is no clone of the project that run %s is about", r.ID).Next("change to one; it was started in %s", r.Spec.Repository.Root)
	default:
		return here, here.Welcome(ctx, r.Folder)
	}
}
