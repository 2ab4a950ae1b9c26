package memory

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// How many branches, and how many versions of this branch's file, are read.
const (
	maxBranches = 200
	maxVersions = 100
)

// OtherDismissals lists the dismissals that other branches have, committed or in their worktrees, the latest first.
// It leaves out those that this checkout has, and those that its history has had, since they were taken back.
func OtherDismissals(
	ctx context.Context, source workspace.Source, own []analysis.Dismissal,
) ([]analysis.BranchDismissal, error) {
	branches, err := source.OtherBranches(ctx, maxBranches)
	if err != nil {
		return nil, err
	}
	objects, err := source.Objects(ctx)
	if err != nil {
		return nil, err
	}
	files := dismissalFiles{objects: objects, read: map[string]bool{}, taken: map[[2]string]bool{}}
	files.takeNew(own)
	var others []analysis.BranchDismissal
	for _, branch := range branches {
		for _, d := range slices.Backward(files.takeNew(files.of(branch))) {
			others = append(others, analysis.BranchDismissal{Dismissal: d, Branch: branch.Name})
		}
	}
	if err := objects.Close(); err != nil || len(others) == 0 {
		return nil, err
	}
	return withoutTakenBack(ctx, source, others)
}

func withoutTakenBack(
	ctx context.Context, source workspace.Source, others []analysis.BranchDismissal,
) ([]analysis.BranchDismissal, error) {
	commits, err := source.CommitsChanging(ctx, config.ProjectPath(config.DismissalsFile), maxVersions)
	if err != nil {
		return nil, err
	}
	objects, err := source.Objects(ctx)
	if err != nil {
		return nil, err
	}
	files := dismissalFiles{objects: objects, read: map[string]bool{}, taken: map[[2]string]bool{}}
	for _, commit := range commits {
		files.takeNew(files.at(commit))
	}
	hadIt := func(d analysis.BranchDismissal) bool { return files.taken[keyOf(d.Dismissal)] }
	return slices.DeleteFunc(others, hadIt), objects.Close()
}

// dismissalFiles reads many versions of the file, most of which are the same.
// A version that cannot be read has no entries here; the reviews of its own branch say what is wrong with it.
type dismissalFiles struct {
	objects *git.Objects
	read    map[string]bool
	taken   map[[2]string]bool
}

// keyOf has the title too. An id comes from a quote, so another fault on the same line may have had it.
func keyOf(d analysis.Dismissal) [2]string { return [2]string{d.ID, d.Title} }

func (f dismissalFiles) takeNew(dismissals []analysis.Dismissal) (fresh []analysis.Dismissal) {
	for _, d := range dismissals {
		if !f.taken[keyOf(d)] {
			fresh = append(fresh, d)
		}
		f.taken[keyOf(d)] = true
	}
	return fresh
}

func (f dismissalFiles) of(branch workspace.BranchTip) []analysis.Dismissal {
	if branch.Worktree == "" {
		return f.at(branch.Commit)
	}
	dismissals, err := config.Project{Root: branch.Worktree}.Dismissals()
	if err != nil {
		return f.at(branch.Commit)
	}
	return dismissals
}

// at gives nothing for a version that it has read before.
func (f dismissalFiles) at(commit string) []analysis.Dismissal {
	data, _ := f.objects.Read(commit, config.ProjectPath(config.DismissalsFile))
	digest := run.Digest(data)
	if f.read[digest] {
		return nil
	}
	f.read[digest] = true
	decoded, _ := text.Decode(data)
	dismissals, _ := config.ParseDismissals(decoded.Text)
	return dismissals
}
