package workspace

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// SnapshotStaged commits the index as it is, through a copy at scratch. pending is the index that git names to a hook,
// if there is one: during `git commit --all` or `git commit PATH`, only that holds what is being committed.
func (s Source) SnapshotStaged(ctx context.Context, scratch, pending string) (_ run.Snapshot, err error) {
	snapshot := run.Snapshot{Staged: true}
	defer func() { err = errors.Join(err, store.Remove(scratch)) }()
	if err := s.copyStaged(ctx, scratch, pending); err != nil {
		return snapshot, err
	}
	staging := s.git.With("GIT_INDEX_FILE=" + scratch)
	unmerged, err := staging.Line(ctx, "ls-files", "--unmerged")
	if err != nil {
		return snapshot, err
	}
	if unmerged != "" {
		return snapshot, fault.Usage("the index has conflicts that are not resolved").
			Next("resolve them and `git add` the files, or leave out --staged to review the working tree")
	}
	err = s.commitIndex(ctx, staging, &snapshot)
	return snapshot, err
}

func (s Source) copyStaged(ctx context.Context, to, pending string) error {
	if pending != "" && !filepath.IsAbs(pending) {
		pending = filepath.Join(s.Root, pending) // git runs a hook in the root
	}
	dir, _ := filepath.EvalSymlinks(filepath.Dir(pending))
	if pending == "" || !Within(s.GitDir, dir) { // a hook of another repository may have started this command
		return s.copyIndex(ctx, to)
	}
	if err := copyWithTime(pending, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
