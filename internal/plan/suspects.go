package plan

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/text"
)

var (
	testPath  = regexp.MustCompile(`(?i)(^|/)(tests?|specs?|__tests__|testdata|fixtures|__snapshots__)/|[._-](test|spec)\.\w+$|(^|/)test_[^/]*$|(?-i:Tests?\.\w+$)`)
	testLine  = regexp.MustCompile(`(?i)assert|expect|require\.|should|\bt\.(error|fatal|fail)|func test|def test|\b(it|test)\(|@test|#\[test`)
	skipsTest = regexp.MustCompile(`(?i)\bt\.skip|\.skip\b|\.only\b|\bx(it|describe|fail)\b|skipif|@(ignore|disabled)|#\[ignore|//go:build`)
	// checkConfig names the files that decide what the usual checks do.
	checkConfig = strings.Fields(`Makefile GNUmakefile *.mk justfile Taskfile.y*ml package.json tsconfig*.json jest.config.* vitest.config.*
		.eslintrc* eslint.config.* .npmrc pyproject.toml setup.cfg tox.ini pytest.ini conftest.py noxfile.py ruff.toml .flake8 mypy.ini
		.golangci.* go.work Cargo.toml build.gradle* pom.xml .pre-commit-config.yaml .gitignore .gitattributes`)
)

// Suspect says how a file's change could make a check pass without the work being done, if it could.
// Only the verifiers can tell whether it does.
func Suspect(file, oldFile, patch string, checks []string) string {
	var removed, skips int
	for line := range strings.Lines(patch) {
		switch {
		case strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "+++ "):
		case line[0] == '-' && (testLine.MatchString(line) || strings.Contains(file, "testdata/")):
			removed++
		case line[0] == '+' && skipsTest.MatchString(line):
			skips++
		}
	}
	header, _, _ := strings.Cut(patch, "\n@@")
	named := slices.ContainsFunc(checks, func(command string) bool {
		return slices.ContainsFunc(strings.Fields(command), func(word string) bool { return path.Clean(strings.Trim(word, `"';`)) == file })
	})
	configures := slices.ContainsFunc(checkConfig, func(glob string) bool { return Matches([]string{glob}, path.Base(file)) })
	switch isTest := testPath.MatchString(file); {
	case isTest && strings.Contains(header, "\ndeleted file mode"):
		return file + ": a test file was deleted"
	case !isTest && testPath.MatchString(oldFile):
		return fmt.Sprintf("%s: a test file was renamed to %s", oldFile, file)
	case isTest && skips > 0:
		return fmt.Sprintf("%s: %s that may skip tests", file, text.Count(skips, "new line"))
	case isTest && removed > 0:
		return fmt.Sprintf("%s: %s of tests or assertions removed or changed", file, text.Count(removed, "line"))
	case named:
		return file + ": changed, and named in a check's command"
	case configures, Matches([]string{".github/workflows", ".ci", ".gitlab-ci.yml", ".synod"}, file):
		return file + ": configuration that checks depend on was changed"
	default:
		return ""
	}
}
