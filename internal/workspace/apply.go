package workspace

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/text"
)

// Apply puts the change from base to result into the user's working tree, three-way, and lists the files that
// it changed. On a conflict it changes nothing. It never touches the index. own is synod's state folder.
func (s Source) Apply(ctx context.Context, base, result, own string) ([]string, error) {
	scratch, err := os.MkdirTemp(own, "apply")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	index := filepath.Join(scratch, "index")
	now, err := s.Snapshot(ctx, index, own)
	if err != nil {
		return nil, err
	}
	merged, conflicts, err := s.Transplant(ctx, base, result, now.Commit)
	if err != nil {
		return nil, err
	}
	// Git would overwrite an ignored file without a word.
	added, err := s.git.List(ctx, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", now.Commit, merged)
	for _, path := range added {
		if info, err := os.Lstat(filepath.Join(s.Root, path)); err == nil && !info.IsDir() {
			conflicts = append(conflicts, path)
		}
	}
	if len(conflicts) > 0 {
		return nil, fault.New("nothing was changed, since your working tree conflicts with the result in %s", text.Capped(conflicts, 10)).
			Next("commit or stash your edits there and merge the run's branch, or undo them and apply again")
	}
	changed, errChanged := s.Changed(ctx, now.Commit, merged)
	if err := cmp.Or(err, errChanged); err != nil {
		return nil, err
	}
	staging := s.git.With("GIT_INDEX_FILE=" + index).Configured("submodule.recurse=false")
	_ = staging.Run(ctx, "update-index", "-q", "--refresh") // read-tree names a file that has really changed meanwhile
	return changed, staging.Run(ctx, "read-tree", "-m", "-u", now.Commit, merged)
}
