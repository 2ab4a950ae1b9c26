package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const refPrefix = "refs/synod/"

// Pin keeps git from pruning the snapshot while the run is open, and brings it
// back from the run's folder if it was pruned after the run had closed.
func (s Source) Pin(ctx context.Context, folder store.Folder, snapshot run.Snapshot) error {
	if err := s.Recover(ctx, folder); err != nil {
		return err
	}
	return s.git.Run(ctx, "update-ref", refPrefix+folder.ID, snapshot.Commit)
}

// Recover puts the objects that a closed run has kept back into the repository.
func (s Source) Recover(ctx context.Context, folder store.Folder) error {
	pack, err := os.ReadFile(folder.Path(store.PackFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		_, err = s.git.Feed(ctx, pack, "unpack-objects", "-q")
	}
	return err
}

// Unpin drops the ref, through which `git push --mirror` would publish untracked files.
// What only the snapshot holds moves to the run's folder first.
func (s Source) Unpin(ctx context.Context, folder store.Folder, snapshot run.Snapshot) error {
	var keepErr error
	if path := folder.Path(store.PackFile); snapshot.Commit != snapshot.Head && !store.Exists(path) {
		revisions := snapshot.Commit + "\n"
		if snapshot.Head != "" {
			revisions += "^" + snapshot.Head + "\n"
		}
		var pack []byte
		if pack, keepErr = s.git.Feed(ctx, []byte(revisions), "pack-objects", "--revs", "--stdout", "-q"); keepErr == nil {
			keepErr = store.Write(path, pack)
		}
	}
	return errors.Join(keepErr, s.git.Run(ctx, "update-ref", "-d", refPrefix+folder.ID))
}

// fetchMissing completes a commit in a partial clone. A private checkout has no remote
// to ask, and git would fill it with files left out and no error.
func (s Source) fetchMissing(ctx context.Context, commit string) error {
	promisors, _ := s.git.Line(ctx, "config", "--name-only", "--get-regexp", `^remote\..*\.promisor$`)
	if promisors == "" {
		return nil
	}
	first, _, _ := strings.Cut(promisors, "\n")
	remote := strings.TrimSuffix(strings.TrimPrefix(first, "remote."), ".promisor")
	objects, err := s.git.Line(ctx, "rev-list", "--objects", "--missing=print", "--no-walk", commit)
	if err != nil {
		return err
	}
	var missing []byte
	for line := range strings.Lines(objects + "\n") {
		if id, ok := strings.CutPrefix(line, "?"); ok {
			missing = append(missing, id...)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	_, err = s.git.Feed(ctx, missing, "-c", "fetch.negotiationAlgorithm=noop", "fetch", "--no-tags",
		"--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin", "--", remote)
	if err != nil {
		return fault.Usage("this partial clone lacks files of the snapshot, and %s did not supply them: %w", remote, err).
			Next("try again when %[1]s can be reached, or complete the clone with `git fetch --refetch --no-filter %[1]s`", remote)
	}
	return nil
}
