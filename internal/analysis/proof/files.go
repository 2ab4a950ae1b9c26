package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/testrun"
)

// Files are what a runner's failures are held against.
type Files struct {
	Tests testrun.Files
	Fix   []File
}

// own keeps the failures of the proof's own tests.
func (f Files) own(failures []testrun.Failure) []testrun.Failure {
	foreign := func(failure testrun.Failure) bool { return !f.Tests.Declare(failure) }
	return slices.DeleteFunc(slices.Clone(failures), foreign)
}

// fixAdds reports whether the fix brings the name, module or file that a test has missed.
func (f Files) fixAdds(missing string) bool {
	if missing == "" {
		return false
	}
	base := path.Base(missing)
	name := base[strings.LastIndex(base, ".")+1:]
	inAddedLine := regexp.MustCompile(`(?m)^\+(?:[^+\n].*)?\b` + regexp.QuoteMeta(name) + `\b`)
	return slices.ContainsFunc(f.Fix, func(file File) bool {
		parts := strings.Split(strings.TrimSuffix(file.Path, path.Ext(file.Path)), "/")
		isFile := path.Base(file.Path) == base || slices.Contains(parts, name)
		return (file.New || file.OldPath != "") && isFile || inAddedLine.MatchString(file.Patch)
	})
}
