// Package proof has the rules by which a prover's work becomes a proof: which files are the tests and which the fix,
// what is run in which order, and what each run must show. It does no I/O.
package proof

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/text"
)

// leftovers are what a test run leaves behind in a project that does not ignore it.
var leftovers = []string{
	"**/__pycache__/**", "**/.pytest_cache/**", "**/.coverage", "**/node_modules/**", "target/debug/**", "target/.*",
	"target/CACHEDIR.TAG",
}

// File is one file that the prover has changed.
type File struct {
	// OldPath is set if it was renamed.
	Path, OldPath string
	Patch         string
	// New means that the snapshot has no such file, and Deleted that the prover's work has none.
	New, Deleted bool
}

// Work is what a prover has left and said.
type Work struct {
	Files []File
	// Named are the files that it calls its tests, as CleanPaths gives them. It need not have changed them.
	Named   []string
	Command string
	// Checks are the commands of the project's checks, and Protected the globs of what no agent may change.
	Checks, Protected []string
	// Untracked are the files of which the user has no other copy than the one that `apply` would change.
	Untracked []string
}

// Split is a prover's work in its two parts.
type Split struct {
	Tests, Fix []File
	// Refusal says why the work cannot be a proof. Doubts say why a voter must look at it, even if all its runs go well.
	Refusal string
	Doubts  []string
}

// CleanPaths reads the paths of tests as agents write them, such as "./a_test.py::test_b".
func CleanPaths(written []string) []string {
	var paths []string
	for _, name := range written {
		name, _, _ = strings.Cut(strings.Trim(name, "` \t\r\n"), "::")
		paths = text.Union(paths, []string{path.Clean(name)})
	}
	return paths
}

// Divide puts every file that a runner would take for a test among the tests, whatever the prover calls it.
// So a fix cannot make a test pass by editing it.
func Divide(w Work) Split {
	var s Split
	for _, file := range w.Files {
		switch {
		case file.New && pathglob.Matches(leftovers, file.Path):
		case pathglob.Matches(w.Protected, file.Path), pathglob.Matches(w.Protected, file.OldPath):
			s.Refusal = fmt.Sprintf("The prover changed %s, which is protected.", file.Path)
		case file.Deleted && slices.Contains(w.Untracked, file.Path):
			s.Refusal = fmt.Sprintf("The prover deleted %s, which is not in git.", file.Path)
		case w.isTest(file):
			s.addTest(w, file)
		default:
			s.Fix = append(s.Fix, file)
			s.doubt(plan.Suspect(file.Path, file.OldPath, file.Patch, append([]string{w.Command}, w.Checks...)))
		}
	}
	return s
}

// isTest does not take the prover's word for a file that was there and does not look like a test. That is the code.
func (w Work) isTest(file File) bool {
	if looksLikeTest(file.Path) || looksLikeTest(file.OldPath) {
		return true
	}
	named := slices.Contains(w.Named, file.Path)
	if file.New {
		return named
	}
	return named && plan.NamedIn([]string{w.Command}, file.Path)
}

func looksLikeTest(file string) bool { return plan.IsTest(file) || plan.SupportsTests(file) }

// addTest lets the prover add to a test file. To weaken one would get a wrong fix past the checks.
func (s *Split) addTest(w Work, file File) {
	s.Tests = append(s.Tests, file)
	if file.New && !plan.SupportsTests(file.Path) {
		return
	}
	suspect := plan.Suspect(file.Path, file.OldPath, file.Patch, nil)
	switch {
	case !looksLikeTest(file.Path):
		s.doubt(file.Path + ": changed as a test, although it does not look like one")
	case suspect != "" && !file.New && !slices.Contains(w.Named, file.Path):
		s.Refusal = fmt.Sprintf("The fix edits a test (%s).", suspect)
	default:
		s.doubt(suspect)
	}
}

func (s *Split) doubt(suspect string) {
	if suspect != "" {
		s.Doubts = append(s.Doubts, fmt.Sprintf("A change could make it pass for the wrong reason (%s).", suspect))
	}
}

// Paths lists the files' paths, with the former ones of those that were renamed.
func Paths(files []File) []string {
	var paths []string
	for _, file := range files {
		paths = append(paths, file.Path)
		if file.OldPath != "" {
			paths = append(paths, file.OldPath)
		}
	}
	return paths
}

// Patch joins the files' patches for a reader.
func Patch(files []File) string {
	const maxPatch = 32 << 10
	var patch strings.Builder
	for _, file := range files {
		patch.WriteString(file.Patch)
	}
	return text.Clip(patch.String(), maxPatch)
}
