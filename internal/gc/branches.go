package gc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

// Branch is one of synod's branches, with the reason why it was removed or kept.
type Branch struct {
	Repository string `json:"repository"`
	Name       string `json:"name"`
	Commit     string `json:"commit"`
	Reason     string `json:"reason"`
}

// Branches removes the branches that this home's runs have made, once their work is merged or applied.
// A repository that is gone is passed over.
func (c *Collector) Branches(ctx context.Context) error {
	folders, err := c.Home.Runs()
	if err != nil {
		return err
	}
	byRepository := map[string][]*record.Record{}
	unknown := ""
	for _, folder := range folders {
		r, err := folder.Recent()
		switch {
		case err == nil:
			byRepository[r.Repository.GitDir] = append(byRepository[r.Repository.GitDir], r)
		case store.Exists(c.Home.OpenMarker(folder.ID)):
			unknown = folder.ID
		}
	}
	for _, gitDir := range slices.Sorted(maps.Keys(byRepository)) {
		records := byRepository[gitDir]
		source, found := sourceOf(ctx, records)
		if !found {
			continue
		}
		repo := repository{home: c.Home, source: source, records: records, unknownRun: unknown}
		if failed := c.branchesOf(ctx, repo); failed != nil {
			err = errors.Join(err, fmt.Errorf("the branches of %s: %w", source.Root, failed))
		}
	}
	return cmp.Or(ctx.Err(), err)
}

// sourceOf opens the repository of these runs, if they have made any branch. No program of its git config runs.
func sourceOf(ctx context.Context, records []*record.Record) (workspace.Source, bool) {
	if len(madeBy(records)) == 0 {
		return workspace.Source{}, false
	}
	gitDir := records[0].Repository.GitDir
	roots := []string{strings.TrimSuffix(gitDir, "/.git")} // the worktrees of the runs may be gone
	for _, r := range records {
		roots = text.Union(roots, []string{r.Repository.Root})
	}
	for _, root := range roots {
		source, err := workspace.Discover(ctx, root)
		if err == nil && source.GitDir == gitDir {
			return source.Distrusted(ctx), true
		}
	}
	return workspace.Source{}, false
}

// work is a commit that a run has put on a branch, and the commit that it starts from.
type work struct {
	run          *record.Record
	base, commit string
}

// madeBy maps the name of each branch to what the runs have put there.
func madeBy(records []*record.Record) map[string][]work {
	made := map[string][]work{}
	for _, r := range records {
		if r.Branch != nil {
			made[*r.Branch] = append(made[*r.Branch], work{r, r.Base, r.Commit})
		}
		for _, stage := range r.Stages {
			if stage.Branch != "" {
				made[stage.Branch] = append(made[stage.Branch], work{r, stage.Base, stage.Commit})
			}
		}
	}
	return made
}

// repository is one repository with the runs that were started in it.
type repository struct {
	home    store.Home
	source  workspace.Source
	records []*record.Record
	// unknownRun is an open run whose record cannot be read, so that it may need any branch.
	unknownRun string
	branches   []workspace.Branch
}

// candidate is a branch that a run has made.
type candidate struct {
	workspace.Branch
	// work is empty if the branch is no longer where a run has put it.
	work work
	// landed says where its work is, if that is known for sure.
	landed string
}

func (c *Collector) branchesOf(ctx context.Context, repo repository) (err error) {
	repo.branches, err = repo.source.Branches(ctx)
	if err != nil {
		return err
	}
	candidates := repo.candidates()
	if err := repo.findLanded(ctx, candidates); err != nil {
		return err
	}
	for _, b := range candidates {
		obstacle := repo.obstacle(b, candidates)
		if obstacle == "" && !c.DryRun {
			if err := repo.source.DeleteBranch(ctx, b.Branch); err != nil {
				obstacle = "it cannot be deleted: " + err.Error()
			}
		}
		entry := Branch{Repository: repo.source.Root, Name: b.Name, Commit: b.Commit, Reason: cmp.Or(obstacle, b.landed)}
		if obstacle == "" {
			c.Freed.Branches = append(c.Freed.Branches, entry)
		} else {
			c.Freed.KeptBranches = append(c.Freed.KeptBranches, entry)
		}
	}
	return nil
}

func (repo repository) candidates() []candidate {
	made := madeBy(repo.records)
	var candidates []candidate
	for _, b := range repo.branches {
		works := made[b.Name]
		if b.Remote || b.Target != "" || len(works) == 0 || !strings.HasPrefix(b.Name, workspace.OwnBranchPrefix) {
			continue
		}
		found := candidate{Branch: b}
		if at := slices.IndexFunc(works, func(w work) bool { return w.commit == b.Commit }); at >= 0 {
			found.work = works[at]
		}
		candidates = append(candidates, found)
	}
	return candidates
}

// findLanded fills in where each candidate's work is. The trial merges leave nothing in the repository.
func (repo repository) findLanded(ctx context.Context, candidates []candidate) error {
	if len(candidates) == 0 {
		return nil
	}
	objects, err := os.MkdirTemp("", "synod-objects-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(objects) }()
	repo.source, err = repo.source.Untouched(objects)
	if err != nil {
		return err
	}
	for i, b := range candidates {
		if b.work.run != nil {
			candidates[i].landed = repo.landed(ctx, b.work)
		}
	}
	// A stage may have been changed by a later one, so that only their sum can be found.
	proven := slices.DeleteFunc(slices.Clone(candidates), func(b candidate) bool { return b.landed == "" })
	for i, b := range candidates {
		if b.landed != "" || b.work.run == nil {
			continue
		}
		holds := func(other candidate) bool { return repo.source.Descends(ctx, other.Commit, b.Commit) }
		if at := slices.IndexFunc(proven, holds); at >= 0 {
			candidates[i].landed = proven[at].landed + ", as part of " + proven[at].Name
		}
	}
	return ctx.Err()
}
