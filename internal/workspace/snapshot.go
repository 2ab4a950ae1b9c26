package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// maxUntracked keeps dumps and archives out of the user's object store, where they would stay.
const maxUntracked = 10 << 20

const gitlinkMode = "160000"

const (
	reasonNested         = "nested repository"
	reasonCleanSubmodule = "submodule"
)

// snapshotMessage is how a snapshot is known again, so that none is ever pushed.
const snapshotMessage = "Uncommitted work"

// SnapshotAt pins a revision that the user named.
func (s Source) SnapshotAt(ctx context.Context, revision string) (run.Snapshot, error) {
	commit, err := s.Resolve(ctx, "--at", revision)
	if err != nil {
		return run.Snapshot{}, err
	}
	snapshot := run.Snapshot{Commit: commit, Head: commit, At: revision}
	return snapshot, s.completeSnapshot(ctx, &snapshot)
}

// Snapshot commits the working tree as it is, through a copy of the index that it leaves at index.
// Untracked files under the folder own are not part of it.
func (s Source) Snapshot(ctx context.Context, index, own string) (run.Snapshot, error) {
	var snapshot run.Snapshot
	if err := s.copyIndex(ctx, index); err != nil {
		return snapshot, err
	}
	staging := s.git.With("GIT_INDEX_FILE=" + index)
	if err := stageTracked(ctx, staging); err != nil {
		return snapshot, err
	}
	if err := s.stageUntracked(ctx, staging, own, &snapshot); err != nil {
		return snapshot, err
	}
	err := s.commitIndex(ctx, staging, &snapshot)
	return snapshot, err
}

// commitIndex makes a snapshot of what an index holds. That is HEAD itself if nothing differs.
func (s Source) commitIndex(ctx context.Context, staging git.Repo, snapshot *run.Snapshot) error {
	tree, err := staging.Line(ctx, "write-tree")
	if err != nil {
		return err
	}
	commitTree := []string{"commit-tree", "--no-gpg-sign", "-m", snapshotMessage, tree}
	if head, ok := s.git.Commit(ctx, "HEAD"); ok {
		snapshot.Head = head
		commitTree = append(commitTree, "-p", head)
		if committed, _ := s.git.Line(ctx, "rev-parse", head+"^{tree}"); committed == tree {
			snapshot.Commit = head
		}
	}
	if snapshot.Commit == "" {
		if snapshot.Commit, err = s.git.Anonymous().Line(ctx, commitTree...); err != nil {
			return err
		}
	}
	return s.completeSnapshot(ctx, snapshot)
}

// copyIndex keeps the modification time, from which git knows which entries to doubt.
func (s Source) copyIndex(ctx context.Context, to string) error {
	from, err := s.git.Path(ctx, "index")
	if err != nil {
		return err
	}
	if err := copyWithTime(from, to); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func copyWithTime(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, store.FileMode); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

func stageTracked(ctx context.Context, staging git.Repo) error {
	entries, err := staging.List(ctx, "ls-files", "-v", "-z")
	if err != nil || len(entries) == 0 {
		return err
	}
	var assumed []string
	for _, entry := range entries {
		if unicode.IsLower(rune(entry[0])) {
			assumed = append(assumed, entry[2:])
		}
	}
	if err := staging.UpdateIndex(ctx, assumed, "--no-assume-unchanged"); err != nil {
		return err
	}
	return staging.Run(ctx, "add", "--update", "--sparse")
}

func (s Source) stageUntracked(ctx context.Context, staging git.Repo, own string, snapshot *run.Snapshot) error {
	paths, err := s.untracked(ctx, staging, own)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if reason := s.whyOmit(path); reason != "" {
			snapshot.Omitted = append(snapshot.Omitted, run.Omission{Path: path, Reason: reason})
		} else {
			snapshot.Untracked = append(snapshot.Untracked, path)
		}
	}
	return staging.UpdateIndex(ctx, snapshot.Untracked, "--add", "--remove", "--replace")
}

func (s Source) untracked(ctx context.Context, staging git.Repo, own string) ([]string, error) {
	paths, err := staging.List(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	return slices.DeleteFunc(paths, s.ownedBy(own)), err
}

// ownedBy returns a test for the repository's paths that lie in the folder own.
func (s Source) ownedBy(own string) func(path string) bool {
	if resolved, err := filepath.EvalSymlinks(own); err == nil {
		own = resolved
	}
	return func(path string) bool { return Within(own, filepath.Join(s.Root, path)) && !Within(own, s.Root) }
}

// Within reports whether path is dir or lies under it.
func Within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

func (s Source) whyOmit(path string) string {
	if strings.HasSuffix(path, "/") {
		return reasonNested
	}
	path = filepath.Join(s.Root, path)
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return "unreadable"
	case !info.Mode().IsRegular():
		return ""
	case info.Size() > maxUntracked:
		return fmt.Sprintf("untracked and larger than %d MB", maxUntracked>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return "unreadable"
	}
	_ = file.Close()
	return ""
}

// completeSnapshot fetches what a partial clone lacks, and names the submodules, which stay empty.
func (s Source) completeSnapshot(ctx context.Context, snapshot *run.Snapshot) error {
	if err := s.fetchMissing(ctx, snapshot.Commit); err != nil {
		return err
	}
	entries, err := s.git.List(ctx, "ls-tree", "-r", "-d", "-z", snapshot.Commit)
	for _, entry := range entries {
		if !strings.HasPrefix(entry, gitlinkMode) {
			continue
		}
		_, path, _ := strings.Cut(entry, "\t")
		reason := reasonCleanSubmodule
		if dir := filepath.Join(s.Root, path); snapshot.OfWorkingTree() && store.Exists(filepath.Join(dir, ".git")) {
			if dirty, _ := s.git.At(dir).Line(ctx, "status", "--porcelain"); dirty != "" {
				reason = "submodule with uncommitted work"
			}
		}
		snapshot.Omitted = append(snapshot.Omitted, run.Omission{Path: path, Reason: reason})
	}
	return err
}

// External lists the paths that differ, in the user's checkout, from the index that Snapshot left.
func (s Source) External(ctx context.Context, snapshot run.Snapshot, index, own string) ([]string, error) {
	if !snapshot.OfWorkingTree() || !store.Exists(index) {
		return nil, nil
	}
	staging := s.git.With("GIT_INDEX_FILE=" + index)
	differing := func() ([]string, error) {
		return staging.List(ctx, "diff-files", "-z", "--name-only", "--ignore-submodules=all")
	}
	changed, err := differing()
	if err == nil && len(changed) > 0 { // some may only have been touched
		if err = staging.Run(ctx, "update-index", "-q", "--ignore-submodules", "--refresh"); err == nil {
			changed, err = differing()
		}
	}
	if err != nil {
		return nil, err
	}
	added, err := s.untracked(ctx, staging, own)
	added = slices.DeleteFunc(added, func(path string) bool {
		return slices.ContainsFunc(snapshot.Omitted, func(o run.Omission) bool { return o.Path == path })
	})
	return slices.Sorted(slices.Values(slices.Concat(changed, added))), err
}
