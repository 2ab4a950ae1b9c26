package workspace

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/replace"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// applyJournal is in the worktree's git directory, so that it moves with the files that it is about.
const applyJournal = "synod-apply"

// ApplyOptions names a change, and says what to do about conflicts.
type ApplyOptions struct {
	Base, Result string
	// Markers has conflicts written into the files, if that is possible for all of them.
	Markers bool
	// Say tells the user about files of an earlier or of this attempt.
	Say func(format string, args ...any)
}

// Applied is what Apply did. With Refused it did nothing.
type Applied struct {
	Refused   bool               `json:"refused"`
	Changed   run.List[string]   `json:"changed"`
	Conflicts run.List[Conflict] `json:"conflicts"`
	// Ignored are the new files that git ignores, which a commit of the user's would lack.
	Ignored []string `json:"ignored,omitempty"`
	// Untracked are the deleted files that git ignores. The result may have meant only to stop tracking them.
	Untracked []string `json:"untracked,omitempty"`
}

// Conflict is a path at which the working tree and the result disagree.
type Conflict struct {
	Path string       `json:"path"`
	Kind ConflictKind `json:"kind"`
}

// ConflictKind says why there is a conflict.
type ConflictKind string

// The kinds of conflict. Only ConflictText can be written as markers.
const (
	// ConflictText is a text file that both changed, or that one changed and the other deleted.
	ConflictText ConflictKind = "text"
	// ConflictUnmergeable is any other path that both changed: a binary file, a link, a file against a folder.
	ConflictUnmergeable ConflictKind = "unmergeable"
	// ConflictInTheWay is something that git does not track, such as an ignored file, where the result needs room.
	ConflictInTheWay ConflictKind = "in-the-way"
	// ConflictSubmodule is a submodule that the result changes.
	ConflictSubmodule ConflictKind = "submodule"
	// ConflictSparse is a file that is not checked out, and that the result deletes. Only the index could say so.
	ConflictSparse ConflictKind = "sparse"
)

// The names on conflict markers.
const oursLabel, theirsLabel = "your working tree", "synod's result"

// Apply merges the change from Base to Result into the working tree, three-way. It makes the whole change or none of
// it, overwrites nothing that is not part of the merge, and never touches the index.
func (s Source) Apply(ctx context.Context, home store.Home, o ApplyOptions) (Applied, error) {
	own := home.Repository(s.Repository, "apply")
	unlock, err := store.Lock(ctx, own+".lock")
	if err != nil {
		return Applied{}, err
	}
	defer unlock()
	tree, err := s.recoverTree(ctx, o.Say)
	if err != nil {
		return Applied{}, err
	}
	if err := makeEmptyFolder(own); err != nil {
		return Applied{}, unchanged(err)
	}
	defer func() { _ = store.RemoveAll(own) }() // the next apply clears what stays
	plan, err := s.planApply(ctx, home, own, o)
	if ctx.Err() != nil { // Ctrl-C reaches git too, whose complaint is not the cause
		err = ctx.Err()
	}
	if err != nil {
		return Applied{}, unchanged(err)
	}
	applied := Applied{Conflicts: sortedConflicts(plan.conflicts)}
	if len(applied.Conflicts) > 0 && (!o.Markers || !applied.Markable()) {
		applied.Refused = true
		return applied, nil
	}
	leftovers, err := tree.Replace(ctx, plan.steps())
	if errors.Is(err, replace.ErrUnfinished) {
		return Applied{}, unfinished(err)
	}
	if err != nil {
		return Applied{}, unchanged(err)
	}
	for _, path := range leftovers {
		o.Say("%s is the former version of a file, and could not be deleted.", path)
	}
	applied.Changed = slices.Sorted(slices.Values(plan.changed))
	ignored, _ := s.git.Ignored(ctx, plan.added) // the change is made, and this is only advice
	applied.Ignored = slices.Sorted(maps.Keys(ignored))
	ignored, _ = s.git.Ignored(ctx, slices.Collect(maps.Keys(plan.deleted)))
	applied.Untracked = slices.Sorted(maps.Keys(ignored))
	return applied, nil
}

// Markable reports whether every conflict can be written as markers.
func (a Applied) Markable() bool {
	return !slices.ContainsFunc(a.Conflicts, func(c Conflict) bool { return c.Kind != ConflictText })
}

// recoverTree undoes the work of an apply that was killed.
func (s Source) recoverTree(ctx context.Context, say func(string, ...any)) (replace.Tree, error) {
	journal, err := s.git.Path(ctx, applyJournal)
	if err != nil {
		return replace.Tree{}, err
	}
	tree := replace.Tree{Root: s.Root, Journal: journal}
	recovery, err := tree.Recover()
	if err != nil {
		return tree, unfinished(fmt.Errorf("an earlier apply was cut off, and %w", err))
	}
	if recovery.Undone {
		say("An earlier apply was cut off half way. Its changes have been undone, except in files that you edited since.")
	}
	for _, path := range recovery.Leftovers {
		say("%s is a version that an earlier apply put aside. Delete it once you have looked at it.", path)
	}
	return tree, nil
}

// planApply works out the whole change in the folder scratch. All filters and merge drivers run here.
func (s Source) planApply(ctx context.Context, home store.Home, scratch string, o ApplyOptions) (*applyPlan, error) {
	now, err := s.Snapshot(ctx, filepath.Join(scratch, "snapshot.index"), home.Dir)
	if err != nil {
		return nil, err
	}
	merged, err := s.mergeOnto(ctx, o.Base, o.Result, now.Commit)
	if err != nil {
		return nil, err
	}
	tree, conflicts, err := s.markConflicts(ctx, merged, filepath.Join(scratch, "merged.index"))
	if err != nil {
		return nil, err
	}
	plan := &applyPlan{source: s, scratch: scratch, now: now.Commit, conflicts: conflicts}
	return plan, plan.build(ctx, tree)
}

func makeEmptyFolder(dir string) error {
	if err := store.RemoveAll(dir); err != nil {
		return err
	}
	return os.MkdirAll(dir, store.DirMode)
}

// sortedConflicts names each path once, with a kind that cannot be marked if it has one.
func sortedConflicts(conflicts []Conflict) []Conflict {
	kinds := map[string]ConflictKind{}
	for _, c := range conflicts {
		if known := kinds[c.Path]; known == "" || known == ConflictText {
			kinds[c.Path] = c.Kind
		}
	}
	var sorted []Conflict
	for path, kind := range kinds {
		sorted = append(sorted, Conflict{path, kind})
	}
	slices.SortFunc(sorted, func(a, b Conflict) int { return strings.Compare(a.Path, b.Path) })
	return sorted
}

func unchanged(err error) error {
	failure := fault.New("nothing was changed: %w", err)
	switch {
	case fault.NextStep(err) != "":
		return failure.Next("%s", fault.NextStep(err))
	case store.Full(err):
		return failure.Next("free some room, and apply again")
	case errors.Is(err, os.ErrPermission):
		return failure.Next("correct the permissions there, and apply again")
	default:
		return failure.Next("apply again once that is put right")
	}
}

func unfinished(err error) error {
	return fault.New("%w", err).Next("put that right and apply again; your versions are kept in the files .synod-*.old")
}
