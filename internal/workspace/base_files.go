package workspace

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/synod/synod/internal/store"
)

// WriteBaseFiles fills dir with the files that differ between two commits, as base has them.
// A link becomes a plain file, so that none can lead out of dir.
func (s Source) WriteBaseFiles(ctx context.Context, base, commit, dir string) (err error) {
	paths, err := s.Changed(ctx, base, commit)
	if err != nil {
		return err
	}
	if err := store.RemoveAll(dir); err != nil {
		return err
	}
	objects, err := s.Objects(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, objects.Close()) }()
	for _, path := range paths {
		content, existed := objects.Read(base, path)
		if !existed {
			continue
		}
		if err := writePlain(filepath.Join(dir, path), string(content)); err != nil {
			return err
		}
	}
	return nil
}
