package workspace

import (
	"context"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/store"
)

// Share is how much of a change a tree has.
type Share int

// The shares. A tree that conflicts with the change has part of it.
const (
	ShareNone Share = iota
	SharePart
	ShareAll
)

// ShareOf says how much of the change from base to result a tree or a commit has.
func (s Source) ShareOf(ctx context.Context, tree, base, result string) (Share, error) {
	all, err := s.changesNothing(ctx, tree, base, result)
	if all || err != nil {
		return ShareAll, err
	}
	none, err := s.changesNothing(ctx, tree, result, base)
	if none || err != nil {
		return ShareNone, err
	}
	return SharePart, nil
}

// ShareOfWorkingTree is ShareOf for the files as they are now.
func (s Source) ShareOfWorkingTree(ctx context.Context, home store.Home, base, result string) (Share, error) {
	dir, err := os.MkdirTemp("", "synod-index-")
	if err != nil {
		return ShareNone, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // it holds only an index
	today, err := s.Snapshot(ctx, filepath.Join(dir, store.IndexFile), home.Dir)
	if err != nil {
		return ShareNone, err
	}
	return s.ShareOf(ctx, today.Commit, base, result)
}

// changesNothing reports whether a tree stays the same when the change between two others is merged into it.
func (s Source) changesNothing(ctx context.Context, tree, from, to string) (bool, error) {
	m, err := s.mergeOnto(ctx, from, to, tree)
	if err != nil {
		return false, err
	}
	return len(m.conflicts) == 0 && s.SameTree(ctx, tree, m.tree), nil
}
