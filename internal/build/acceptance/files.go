// Package acceptance has the rules for tests that one seat writes before another does the work: which files are kept,
// what their runs must show, what stays frozen, and what the user is asked. It does no I/O.
package acceptance

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis/proof"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
)

// Change is one file that an agent has changed.
type Change struct {
	// OldPath is set if the file was renamed.
	Path, OldPath string
	Added         bool
}

func (c Change) replacesRunner() bool {
	return (c.Added || c.OldPath != "") && plan.ReplacesRunner(c.Path)
}

// Kept picks the new test files from a test writer's changes. Whatever is kept is frozen, so a file that was there is
// not: it may hold the user's tests or an earlier stage's. Nor is the writer's word enough, since a stub that it called
// a test would keep the executor from doing the work. A file that does not look like a test is kept only if the
// command runs it by name.
func Kept(changes []Change, named []string, command string, protected []string) []string {
	work := proof.Work{Command: command, Protected: protected}
	named = proof.CleanPaths(named)
	for _, change := range changes {
		if !change.Added || Touches(protected, change.Path) {
			continue
		}
		work.Files = append(work.Files, proof.File{Path: change.Path, New: true})
		if slices.Contains(named, change.Path) && plan.NamedIn([]string{command}, change.Path) {
			work.Named = append(work.Named, change.Path)
		}
	}
	return proof.Paths(proof.Divide(work).Tests)
}

// Frozen lists the files of the tests that the user has not released.
func Frozen(suites []build.Acceptance) []string {
	var paths []string
	for _, suite := range suites {
		if suite.Released == "" {
			paths = append(paths, suite.Paths()...)
		}
	}
	return paths
}

// Touches reports whether a change at a path alters a frozen file, shadows it, or replaces it or one of its folders.
func Touches(frozen []string, path string) bool {
	return slices.ContainsFunc(frozen, func(file string) bool {
		replaces := file == path || strings.HasPrefix(file, path+"/") || strings.HasPrefix(path, file+"/")
		return replaces || plan.Shadows(path, file)
	})
}

// Undone lists the paths at which an executor's changes are undone. The new name of a frozen file is among them, since
// a copy of the tests would often not even build.
func Undone(frozen []string, changes []Change) []string {
	var paths []string
	for _, change := range changes {
		if slices.Contains(frozen, change.OldPath) {
			paths = append(paths, change.OldPath, change.Path)
		} else if Touches(frozen, change.Path) || change.replacesRunner() {
			paths = append(paths, change.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

// Altered lists the frozen files that a commit no longer has as their writer left them.
func Altered(suites []build.Acceptance, read func(path string) ([]byte, bool)) []string {
	var altered []string
	for _, suite := range suites {
		for _, file := range suite.Files {
			content, exists := read(file.Path)
			if !exists || run.Digest(content) != file.SHA256 {
				altered = append(altered, file.Path)
			}
		}
	}
	return altered
}
