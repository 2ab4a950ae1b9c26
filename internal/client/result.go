package client

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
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
		return "", "", fault.Usage("run %s has no such verified result", r.ID).
			Next("take one stage as it stands with --stage %s", strings.Join(begun, " or "))
	case len(current.ProvenIDs()) > 0:
		return "", "", errOnlyProofs(current)
	default:
		return "", "", fault.Usage("run %s has made no commit", r.ID).Next("see `synod status %s`", r.ID)
	}
}

// Lacking lists the runs whose results this one builds on and of which a working tree has nothing, the latest first.
func (r *Run) Lacking(ctx context.Context, home store.Home, target workspace.Source) ([]*record.Record, error) {
	var lacking []*record.Record
	for spec := r.Spec; spec.Build != nil && spec.Build.BuildsOn != ""; {
		folder := home.Run(spec.Build.BuildsOn)
		if !store.Exists(folder.Path(store.SpecFile)) { // it has been deleted
			break
		}
		earlier, err := folder.Record()
		if err != nil {
			return nil, err
		}
		share, err := target.ShareOfWorkingTree(ctx, home, earlier.Base, earlier.Commit)
		if err != nil || share != workspace.ShareNone {
			return lacking, err
		}
		lacking = append(lacking, earlier)
		spec, err = folder.Spec()
		if err != nil {
			return nil, err
		}
	}
	return lacking, nil
}

// Source is the repository in which to read the run's commits: here if that is a copy or a clone of the run's, and
// otherwise the run's own. A run on a pool has no own. here is the zero value outside any repository.
func (r *Run) Source(ctx context.Context, here workspace.Source) (workspace.Source, error) {
	if r.Spec.Pool != nil {
		if !here.Related(ctx, r.Spec.Pool.CodeBundle) {
			return here, r.errUnrelated()
		}
		return here, here.ImportResults(ctx, r.Folder)
	}
	own, exists := r.ownRepository(ctx)
	switch {
	case r.isAbout(ctx, here):
		return here, r.bringCommits(ctx, here)
	case exists:
		return own, r.bringCommits(ctx, own)
	default:
		return here, fault.Usage("run %s was started in %s, and that repository is no longer there", r.ID, own.Root).
			Next("change to where it is now, or to a clone of it")
	}
}

// Target is Source for a command that changes the working tree. Run in one repository, it never picks another.
func (r *Run) Target(ctx context.Context, here workspace.Source) (workspace.Source, error) {
	if r.Spec.Pool == nil && here.Root != "" && !r.isAbout(ctx, here) {
		return here, r.errUnrelated()
	}
	return r.Source(ctx, here)
}

func (r *Run) errUnrelated() error {
	return fault.Usage("this is no clone of the project that run %s is about", r.ID).
		Next("change to one; it was started in %s", r.Spec.Repository.Root)
}

// ownRepository is the one in which the run was started, and reports whether that is still in its place.
func (r *Run) ownRepository(ctx context.Context) (workspace.Source, bool) {
	own := workspace.Open(r.Spec.Repository)
	found, err := workspace.Discover(ctx, own.Root)
	return own, err == nil && found.Root == own.Root && found.GitDir == own.GitDir
}

// isAbout reports whether a repository is the run's, wherever it has been moved or copied to, or a clone of it.
func (r *Run) isAbout(ctx context.Context, here workspace.Source) bool {
	if here.Root == "" {
		return false
	}
	start := r.Spec.Snapshot
	if here.GitDir == r.Spec.Repository.GitDir || here.HasAny(ctx, start.Head, start.Commit, r.Spec.Base()) {
		return true
	}
	own, exists := r.ownRepository(ctx)
	return exists && here.SharesHistory(ctx, own)
}

// bringCommits adds what a repository lacks of the run's commits, from the run's folder and the run's own repository.
func (r *Run) bringCommits(ctx context.Context, to workspace.Source) error {
	current, err := r.Record()
	if err != nil {
		return err
	}
	commits := []string{r.Spec.Snapshot.Commit, current.Commit}
	if err := to.Recover(ctx, r.Folder); err != nil {
		return err
	}
	own, exists := r.ownRepository(ctx)
	for _, stage := range current.Stages { // one of an earlier run may be gone for good, which must not stop the rest
		if exists && own.HasAny(ctx, stage.Commit) {
			commits = append(commits, stage.Commit)
		}
	}
	commits = slices.DeleteFunc(commits, func(commit string) bool { return commit == "" })
	if to.HasWhole(ctx, commits) {
		return nil
	}
	lacking := fmt.Errorf("the repository at %s lacks commits that run %s builds on", to.Root, r.ID)
	if exists && own.GitDir != to.GitDir {
		err := to.CopyCommits(ctx, own, commits)
		if err == nil {
			return nil
		}
		lacking = fmt.Errorf("%w, and %s did not supply them: %w", lacking, own.Root, err)
	}
	return fault.Usage("%w", lacking).Next("fetch commit %.10s into it", cmp.Or(r.Spec.Snapshot.Head, commits[0]))
}
