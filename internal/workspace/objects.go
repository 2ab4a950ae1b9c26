package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const refPrefix = "refs/synod/"

// Pin keeps git from pruning the snapshot while the run is open. What only the snapshot holds
// is kept in the run's folder too, and comes back from there if the repository has lost it.
func (s Source) Pin(ctx context.Context, folder store.Folder, snapshot run.Snapshot) error {
	if err := s.Recover(ctx, folder); err != nil {
		return err
	}
	if err := s.keepSnapshot(ctx, folder, snapshot); err != nil {
		return err
	}
	return s.git.Run(ctx, "update-ref", refPrefix+folder.ID, snapshot.Commit)
}

// Unpin drops the ref, through which `git push --mirror` would publish untracked files.
func (s Source) Unpin(ctx context.Context, folder store.Folder, snapshot run.Snapshot) error {
	return errors.Join(s.keepSnapshot(ctx, folder, snapshot), s.git.Run(ctx, "update-ref", "-d", refPrefix+folder.ID))
}

func (s Source) keepSnapshot(ctx context.Context, folder store.Folder, snapshot run.Snapshot) error {
	if path := folder.Path(store.PackFile); snapshot.Commit != snapshot.Head && !store.Exists(path) {
		return s.pack(ctx, path, snapshot.Commit, snapshot.Head)
	}
	return nil
}

// Keep stores in the run's folder the objects that a tree or a commit has and others lack.
// It replaces what was kept under that name before.
func (s Source) Keep(ctx context.Context, folder store.Folder, name, object string, others ...string) error {
	return s.pack(ctx, folder.Path(store.ObjectsDir, name+".pack"), object, others...)
}

func (s Source) pack(ctx context.Context, path, object string, others ...string) error {
	revisions := object + "\n"
	for _, other := range others {
		if other != "" {
			revisions += "^" + other + "\n"
		}
	}
	return store.WriteStream(path, func(pack io.Writer) error {
		return s.git.Pipe(ctx, strings.NewReader(revisions), pack, "pack-objects", "--revs", "--stdout", "-q")
	})
}

// Recover puts the objects that a run has kept back into the repository.
func (s Source) Recover(ctx context.Context, folder store.Folder) error {
	paths := []string{folder.Path(store.PackFile)}
	entries, _ := os.ReadDir(folder.Path(store.ObjectsDir)) // an analysis has none
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".pack" {
			paths = append(paths, folder.Path(store.ObjectsDir, entry.Name()))
		}
	}
	for _, path := range paths {
		if err := s.unpack(ctx, path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s Source) unpack(ctx context.Context, path string) error {
	pack, err := os.Open(path)
	if err != nil {
		return err
	}
	defer pack.Close()
	return s.git.Pipe(ctx, pack, io.Discard, "unpack-objects", "-q")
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
		refetch := "git fetch --refetch --no-filter " + remote
		return fault.Usage("this partial clone lacks files of the snapshot, and %s did not supply them: %w", remote, err).
			Next("try again when %s can be reached, or complete the clone with `%s`", remote, refetch)
	}
	return nil
}
