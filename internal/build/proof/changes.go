// Package proof has the rules by which a build proves its tests: which of its changes are tests, which checks run on
// the starting commit, and what their results come to. It does no I/O.
package proof

import (
	"path"
	"regexp"
	"strings"

	"github.com/synod/synod/internal/build/plan"
)

// File is one file that a commit has changed.
type File struct {
	// OldPath is set if it was renamed.
	Path, OldPath string
	Patch         string
	// Before and After are its contents. They are needed only where MayHaveTestModule says so.
	Before, After string
}

// Changes are a commit's changes, as far as they concern tests.
type Changes struct {
	// Tests are the files in which tests, or their data, were added or changed.
	Tests []string
	// Paths are those whose changes go on the starting commit whole. They include deleted tests, since a test that
	// has moved to another file would otherwise be declared twice.
	Paths []string
	// Grafts maps a source file's path to its old code with its new tests.
	Grafts map[string]string
	// Inseparable are those of Tests whose tests cannot be taken out of their code.
	Inseparable []string
	// FalseRunner is a new file that would run in place of the test runner.
	FalseRunner string
}

// Separate picks the tests out of a commit's changes.
func Separate(files []File) Changes {
	changes := Changes{Grafts: map[string]string{}}
	for _, file := range files {
		isNew := file.OldPath != "" || strings.Contains(file.Patch, "\nnew file mode")
		if isNew && plan.ReplacesRunner(file.Path) {
			changes.FalseRunner = file.Path
		}
		if plan.IsTest(file.OldPath) || plan.SupportsTests(file.OldPath) {
			changes.Paths = append(changes.Paths, file.OldPath)
		}
		switch {
		case plan.IsTest(file.Path):
			changes.addTestFile(file)
		case plan.SupportsTests(file.Path): // without it the tests could fail for the wrong reason
			changes.Paths = append(changes.Paths, file.Path)
		default:
			changes.addSourceFile(file)
		}
	}
	return changes
}

func (c *Changes) addTestFile(file File) {
	c.Paths = append(c.Paths, file.Path)
	header, _, edited := strings.Cut(file.Patch, "\n@@")
	deleted := strings.Contains(header, "\ndeleted file mode")
	onlyMoved := plan.IsTest(file.OldPath) && !edited
	if !deleted && !onlyMoved {
		c.Tests = append(c.Tests, file.Path)
	}
}

func (c *Changes) addSourceFile(file File) {
	before, after := testModule.FindString(file.Before), testModule.FindString(file.After)
	moduleChanged := after != "" && after != before
	switch {
	case moduleChanged && file.Before != "" && file.OldPath == "":
		c.Tests = append(c.Tests, file.Path)
		c.Grafts[file.Path] = strings.Replace(file.Before, before, "", 1) + "\n" + after
	case moduleChanged, plan.AddsTest(file.Patch):
		c.Tests = append(c.Tests, file.Path)
		c.Inseparable = append(c.Inseparable, file.Path)
	}
}

// testModule is Rust's module of unit tests, as rustfmt lays it out.
var testModule = regexp.MustCompile(`(?ms)^#\[cfg\(test\)\]\s*(?:#\[[^\n]*\]\s*)*mod \w+ \{\r?\n.*?^\}\r?$\n?`)

// MayHaveTestModule reports whether a source file's language lets its tests be cut out of it.
func MayHaveTestModule(file string) bool { return path.Ext(file) == ".rs" }
