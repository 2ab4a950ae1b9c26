package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/plan"
)

// Cause says why something in a workshop cannot be committed.
type Cause string

// The causes.
const (
	CauseIgnored   Cause = "ignored"
	CauseNested    Cause = "a nested repository"
	CauseSpecial   Cause = "no plain file"
	CauseTooLarge  Cause = "new and larger than 10 MB"
	CauseEmpty     Cause = "an empty folder"
	CauseSubmodule Cause = "changes inside a submodule"
)

// uncommitted works out which of a workshop's changes no tree has, and why. A folder's path ends in a slash.
type uncommitted struct {
	work string
	// offered holds what git would add, kept what of that was taken, and above the folders that lead to the former.
	offered, kept, above map[string]bool
	causes               map[string]Cause
}

func newUncommitted(work string, offered, kept []string) uncommitted {
	u := uncommitted{work, map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]Cause{}}
	for _, path := range offered {
		u.offered[path] = true
		for dir := filepath.Dir(filepath.Clean(path)); dir != "."; dir = filepath.Dir(dir) {
			u.above[dir+"/"] = true
		}
	}
	for _, path := range kept {
		u.kept[path] = true
	}
	return u
}

// find passes over what happened inside the folders that set-up made.
func (u uncommitted) find(found differences, m manifest, entries []entry, included []string) map[string]Cause {
	var submodules []string
	for _, e := range entries {
		if e.mode == gitlinkMode {
			submodules = append(submodules, e.path+"/")
		}
	}
	for i, path := range slices.Concat(found.added, found.disturbed()) {
		isNew := i < len(found.added)
		within := slices.IndexFunc(submodules, func(dir string) bool { return strings.HasPrefix(path, dir) })
		switch {
		case within >= 0:
			u.causes[submodules[within]] = CauseSubmodule
		case isNew && !m.extra(filepath.Dir(filepath.Clean(path))):
			u.explain(path)
		case !isNew && m.extra(path) && plan.Matches(included, path):
			u.causes[path] = CauseIgnored
		}
	}
	return u.causes
}

// explain notes the cause for a new path or, if it is a folder with files that git would add, for its other entries.
func (u uncommitted) explain(path string) {
	if u.kept[path] {
		return
	}
	if !u.above[path] {
		u.causes[path] = u.causeOf(path)
		return
	}
	children, _ := os.ReadDir(filepath.Join(u.work, path)) // git has just read it
	for _, child := range children {
		name := path + child.Name()
		if child.IsDir() {
			name += "/"
		}
		u.explain(name)
	}
}

func (u uncommitted) causeOf(path string) Cause {
	full := filepath.Join(u.work, path)
	info, err := os.Lstat(full)
	switch {
	case err != nil:
		return CauseSpecial
	case info.IsDir() && u.offered[path]:
		return CauseNested
	case info.IsDir() && !holdsFiles(full):
		return CauseEmpty
	case info.IsDir(), info.Mode()&fs.ModeSymlink != 0:
		return CauseIgnored
	case !info.Mode().IsRegular():
		return CauseSpecial
	case u.offered[path] && info.Size() > maxUntracked:
		return CauseTooLarge
	default:
		return CauseIgnored
	}
}

func holdsFiles(dir string) bool {
	children, _ := os.ReadDir(dir) // git cannot add from one that cannot be read either
	return slices.ContainsFunc(children, func(child fs.DirEntry) bool {
		return !child.IsDir() || holdsFiles(filepath.Join(dir, child.Name()))
	})
}
