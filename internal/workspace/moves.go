package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/store"
)

// admitMoved lets in those of the refused new files that are tracked files in a new place.
// Otherwise the commit would delete a file that the executor only moved.
func (s *selection) admitMoved(ctx context.Context, refused []string) error {
	if len(s.gone) == 0 || len(refused) == 0 {
		return nil
	}
	former, err := s.describeGone(ctx)
	if err != nil {
		return err
	}
	var sameSize []string
	for _, path := range refused {
		size := s.size(path)
		switch {
		case s.causes[path] == CauseTooLarge && former.large:
			s.causes[path] = ""
		case s.causes[path] == CauseIgnored && former.ignoredNames[filepath.Base(path)]:
			s.causes[path] = ""
		case size > 0 && former.sizes[size]:
			sameSize = append(sameSize, path)
		}
	}
	objects, err := s.hash(ctx, sameSize)
	folders := map[folderMove]bool{}
	for path, object := range objects {
		for _, from := range former.objects[object] {
			s.causes[path] = ""
			folders[folderMoveOf(from, path)] = true
		}
	}
	// An empty or an edited file cannot be known by its content, but it can by the folder that it was moved with.
	for move := range folders {
		for _, from := range s.gone {
			rest, inside := strings.CutPrefix(from, move.from)
			if inside && s.causes[move.to+rest] == CauseIgnored && slices.Contains(refused, move.to+rest) {
				s.causes[move.to+rest] = ""
			}
		}
	}
	return err
}

// folderMove has two folders' paths, which end in a slash unless they are the root.
type folderMove struct{ from, to string }

// folderMoveOf is what is left of two paths without the end that they share.
func folderMoveOf(from, to string) folderMove {
	for from != "" && to != "" && filepath.Base(from) == filepath.Base(to) {
		from, _ = filepath.Split(strings.TrimSuffix(from, "/"))
		to, _ = filepath.Split(strings.TrimSuffix(to, "/"))
	}
	return folderMove{from, to}
}

// goneFiles is what a moved file is known by: its content or, since it may have been edited too, that one is gone
// which was as large, or had its name and was tracked in spite of an ignore rule.
type goneFiles struct {
	objects      map[string][]string
	sizes        map[int64]bool
	large        bool
	ignoredNames map[string]bool
}

func (s *selection) describeGone(ctx context.Context) (goneFiles, error) {
	former := goneFiles{objects: map[string][]string{}, sizes: map[int64]bool{}, ignoredNames: map[string]bool{}}
	var reachable []string
	for _, path := range s.gone {
		before := s.baseline.lookup(path)
		object := s.tracked[path].object
		former.objects[object] = append(former.objects[object], path)
		former.sizes[before.Size] = true
		former.large = former.large || before.Size > maxUntracked
		if !s.behindLink(path) {
			reachable = append(reachable, path)
		}
	}
	ignored, err := s.repo.Ignored(ctx, reachable)
	for path := range ignored {
		former.ignoredNames[filepath.Base(path)] = true
	}
	return former, err
}

// behindLink reports whether a link has replaced one of a path's folders. Git refuses to speak of such a path.
func (s *selection) behindLink(path string) bool {
	for dir := filepath.Dir(path); dir != "."; dir = filepath.Dir(dir) {
		if s.isLink(dir) {
			return true
		}
	}
	return false
}

// hash gives the object id that each file would have, and stores none of them.
func (s *selection) hash(ctx context.Context, paths []string) (map[string]string, error) {
	objects := map[string]string{}
	if len(paths) == 0 {
		return objects, nil
	}
	index := s.path(ownGitDir, "moves.index")
	if err := store.Remove(index); err != nil {
		return nil, err
	}
	scratch := s.repo.With("GIT_INDEX_FILE=" + index).Configured("core.ignoreCase=false")
	if err := scratch.UpdateIndex(ctx, paths, "--add", "--info-only"); err != nil {
		return nil, err
	}
	lines, err := scratch.List(ctx, "ls-files", "-z", "--format=%(objectname) %(path)")
	for _, line := range lines {
		object, path, _ := strings.Cut(line, " ")
		objects[path] = object
	}
	return objects, err
}
