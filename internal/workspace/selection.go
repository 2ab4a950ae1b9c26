package workspace

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/synod/synod/internal/git"
	"github.com/synod/synod/internal/pathglob"
)

// selection decides which of a build checkout's changes go into a commit. A folder's path ends in a slash.
type selection struct {
	BuildCheckout
	repo     git.Repo
	baseline manifest
	found    differences
	// tracked has the commit's files, and submodules its submodules' folders.
	tracked    map[string]entry
	submodules []string

	// drop are the tracked files that leave the tree. gone are those of them that no longer exist.
	drop, gone []string
	// causes has every changed or new path, with the reason why it cannot be committed, or none if it can.
	causes map[string]Cause
	// modes are those that the agent has set in its index alone.
	modes map[string]string
}

func (w BuildCheckout) selectChanges(
	ctx context.Context, baseline manifest, found differences, included []string,
) (*selection, error) {
	s := &selection{
		BuildCheckout: w, baseline: baseline, found: found,
		tracked: map[string]entry{}, causes: map[string]Cause{}, modes: map[string]string{},
	}
	entries, err := listTree(ctx, w.source.git, baseline.Commit)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if e.mode == gitlinkMode {
			s.submodules = append(s.submodules, e.path+"/")
		} else {
			s.tracked[e.path] = e
		}
	}
	s.repo, err = w.asSource(ctx, baseline.Commit)
	if err != nil {
		return nil, err
	}
	staged := w.staged(ctx)
	s.selectTracked(included)
	if err := s.selectStaged(ctx, staged); err != nil {
		return nil, err
	}
	return s, s.selectNew(ctx, staged, included)
}

func (s *selection) selectTracked(included []string) {
	for _, path := range s.found.disturbed() {
		_, tracked := s.tracked[path]
		switch {
		case s.noteSubmodule(path):
		case !tracked && s.baseline.extra(path) && pathglob.Matches(included, path):
			s.causes[path] = CauseIncluded
		case !tracked:
		case inSorted(s.found.gone, path):
			s.drop = append(s.drop, path)
			s.gone = append(s.gone, path)
		default:
			s.causes[path] = s.obstacle(path)
			if s.causes[path] == CauseSpecial {
				s.drop = append(s.drop, path)
			}
		}
	}
}

// selectNew takes the new files that git would add or the agent has staged, and every file that was only moved.
func (s *selection) selectNew(ctx context.Context, staged agentIndex, included []string) error {
	paths := s.listNew()
	ignored, err := s.repo.Ignored(ctx, paths)
	if err != nil {
		return err
	}
	var doubtful []string
	for _, path := range paths {
		obstacle := s.causes[path]
		isIgnored := ignored[path] && !staged.has(path)
		switch {
		case pathglob.Matches(included, path):
			s.causes[path] = CauseIncluded
			continue
		case isIgnored && obstacle != "":
			s.causes[path] = CauseIgnored
			continue
		case obstacle != "":
			continue
		case isIgnored:
			s.causes[path] = CauseIgnored
		case s.baseline.extra(path):
			s.causes[path] = CauseSetup
		case s.size(path) > maxUntracked:
			s.causes[path] = CauseTooLarge
		default:
			continue
		}
		doubtful = append(doubtful, path)
	}
	if err := s.admitFiltered(ctx, doubtful); err != nil {
		return err
	}
	if err := s.admitMoved(ctx, doubtful); err != nil {
		return err
	}
	return s.refuseIncludedCopies(ctx, paths, included)
}

// listNew enters every new file in causes, and every new folder from which git can take nothing.
func (s *selection) listNew() []string {
	var paths []string
	var visit func(path string)
	visit = func(path string) {
		children, cause := s.childrenOf(path)
		if len(children) == 0 {
			s.causes[path] = cause
			paths = append(paths, path)
		}
		for _, child := range children {
			visit(child)
		}
	}
	for _, path := range s.found.added {
		if !s.noteSubmodule(path) {
			visit(path)
		}
	}
	return paths
}

// childrenOf lists what is to be looked at in a new folder. If that is nothing, it says what stands against the path.
func (s *selection) childrenOf(path string) ([]string, Cause) {
	const gitDir = ".git"
	if filepath.Base(path) == gitDir {
		return nil, CauseNested
	}
	if !strings.HasSuffix(path, "/") {
		return nil, s.obstacle(path)
	}
	entries, err := os.ReadDir(filepath.Join(s.Work(), path))
	if err != nil {
		return nil, CauseUnreadable
	}
	var children []string
	for _, entry := range entries {
		switch {
		case entry.Name() == gitDir:
			return nil, CauseNested
		case entry.IsDir():
			children = append(children, path+entry.Name()+"/")
		default:
			children = append(children, path+entry.Name())
		}
	}
	return children, CauseEmpty
}

// obstacle says why git could not read a file, if it could not.
func (s *selection) obstacle(path string) Cause {
	full := filepath.Join(s.Work(), path)
	info, err := os.Lstat(full)
	switch {
	case err != nil:
		return CauseUnreadable
	case info.Mode()&fs.ModeSymlink != 0:
		return ""
	case !info.Mode().IsRegular():
		return CauseSpecial
	case unix.Access(full, unix.R_OK) != nil:
		return CauseUnreadable
	default:
		return ""
	}
}

// admitFiltered lets a large file in if a filter such as LFS keeps it out of the object store.
func (s *selection) admitFiltered(ctx context.Context, doubtful []string) error {
	large := slices.DeleteFunc(slices.Clone(doubtful), func(path string) bool { return s.causes[path] != CauseTooLarge })
	attributes, err := s.repo.Attributes(ctx, large)
	for _, attribute := range attributes {
		if attribute.Name == attributeFilter {
			s.causes[attribute.Path] = ""
		}
	}
	return err
}

// noteSubmodule reports whether a change lies inside a submodule, and notes that it does.
func (s *selection) noteSubmodule(path string) bool {
	for _, dir := range s.submodules {
		if strings.HasPrefix(path, dir) {
			s.causes[dir] = CauseSubmodule
			return true
		}
	}
	return false
}

// kept lists the files that are to be stored.
func (s *selection) kept() []string {
	refused := func(path string) bool { return s.causes[path] != "" }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.causes)), refused)
}

func (s *selection) stamp(path string) stamp {
	now, _ := stampAt(unix.AT_FDCWD, filepath.Join(s.Work(), path)) // obstacle has seen it
	return now
}

func (s *selection) size(path string) int64  { return s.stamp(path).Size }
func (s *selection) isLink(path string) bool { return s.stamp(path).Mode&fs.ModeSymlink != 0 }
