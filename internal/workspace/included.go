package workspace

import (
	"context"
	"os"
	"path/filepath"

	"github.com/synod/synod/internal/pathglob"
)

// refuseIncludedCopies keeps an included file, such as .env, out of the commit under any name.
// One that equals a tracked file, as a copy of .env.example does, gives nothing away.
func (s *selection) refuseIncludedCopies(ctx context.Context, added, included []string) error {
	originals := s.includedBySize(included)
	var copies []string
	for _, path := range added {
		for _, original := range originals[s.size(path)] {
			if sameContent(original, filepath.Join(s.Work(), path)) && s.obstacle(path) == "" {
				copies = append(copies, path)
			}
		}
	}
	objects, err := s.hash(ctx, copies)
	if err != nil || len(objects) == 0 {
		return err
	}
	tracked := map[string]bool{}
	for _, e := range s.tracked {
		tracked[e.object] = true
	}
	for path, object := range objects {
		if !tracked[object] {
			s.causes[path] = CauseIncluded
		}
	}
	return nil
}

// includedBySize has the full paths of the user's own files, since the executor may have moved its copies.
func (s *selection) includedBySize(included []string) map[int64][]string {
	originals := map[int64][]string{}
	for _, path := range s.baseline.Extras {
		if !pathglob.Matches(included, path) {
			continue
		}
		original, _ := filepath.EvalSymlinks(filepath.Join(s.source.Root, path)) // Stat fails for one that is gone
		info, err := os.Stat(original)
		if err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			originals[info.Size()] = append(originals[info.Size()], original)
		}
	}
	return originals
}
