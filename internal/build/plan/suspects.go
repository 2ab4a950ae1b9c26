package plan

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/text"
)

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(patterns, "|"))
}

var (
	testPath = anyOf(
		`(^|/)(tests?|specs?|e2e|__tests__|testdata|fixtures|__snapshots__)/`,
		`(^|[/._-])(tests?|spec)\.\w+$`, `(^|/)test[_-][^/]*$`, `(?-i:Tests?\.\w+$)`,
		`\.(bats|feature|snap|golden|t)$`, `\.cy\.\w+$`,
	)
	// declaresTest and disablesTest count in any file, since some languages keep tests beside the code.
	declaresTest = anyOf(
		`^\s*#\[(\w+::)?test\b`, `^\s*#\[cfg\(test\)`, `^\s*@test\b`, `^\s*(async )?def test_`, `^\s*test "`,
		`^\s*>>> `, `\bassert_(eq|ne)!`,
	)
	disablesTest = anyOf(`^\s*#\[(ignore|should_panic)`, `doctest: *\+skip`, `^\s*@(ignore|disabled)\b`)
	skipsTest    = anyOf(
		`\.skip`, `\bskip(test|if|unless)?\b`, `importorskip`, `\.(only|todo|failing|fixme)\b`,
		`\b[xf](it|test|describe|context)\b\s*[('".]`, `\bxfail\b`, `expectedfailure`, `__test__\s*=`,
		`^\s*pending\b`, `\bassume(true|false|that)\b`, `\[ignore`, `//\s*(go:|\+)build`,
		`\b(os|sys|process)\._?exit\(0?\)`,
	)
	// cutsShort is harmless in a new test, and can end one that was there.
	cutsShort = anyOf(
		`^\s*(return|exit)( 0| none)?;?\s*((//|#).*)?$`, `\bif \(?(false|true|0|1)\b`, `^\s*/\*\s*$`,
		`^\s*except\b`, `\brecover\(\)`, `\|\| *true\b`, `^\s*set \+e`, `\bfunc TestMain\(`,
	)
	// inert lines can go from a test file without changing what it tests.
	inert = anyOf(`^\s*$`, `^\s*(import|use|using) `, `^\s*from \S+ import `, `^\s*(//|# )`)

	// checkConfig names the files that decide what the usual checks do.
	checkConfig = strings.Fields(`Makefile GNUmakefile *.mk justfile Taskfile.y*ml package.json tsconfig*.json
		jest.config.* vitest.config.* playwright.config.* .mocharc* .eslintrc* eslint.config.* .npmrc
		pyproject.toml setup.cfg tox.ini pytest.ini conftest.py sitecustomize.py noxfile.py ruff.toml .flake8 mypy.ini
		.golangci.* go.work Cargo.toml build.gradle* pom.xml .rspec Rakefile phpunit.xml* CMakeLists.txt
		.pre-commit-config.yaml .gitignore .gitattributes`)
	checkFolders = []string{".github/workflows", ".ci", ".gitlab-ci.yml", ".synod"}
)

// IsTest reports whether a path looks like that of a test, or of a test's data.
func IsTest(file string) bool { return testPath.MatchString(file) }

// testChange is what a patch does to the tests in a file.
type testChange struct {
	created, deleted, emptied bool
	// opaque means that the patch does not show the lines.
	opaque         bool
	removed, skips int
}

func readTestChange(patch string, isTest bool) testChange {
	header, hunks, _ := strings.Cut("\n"+patch, "\n@@")
	change := testChange{
		created: strings.Contains(header, "\nnew file mode"),
		deleted: strings.Contains(header, "\ndeleted file mode"),
		opaque:  strings.Contains(header, "content is not shown") || strings.Contains(header, "\nold mode"),
	}
	for line := range strings.Lines(hunks) {
		mark, content := line[0], strings.TrimRight(line[1:], "\r\n")
		switch {
		case mark == '-' && (isTest && !inert.MatchString(content) || declaresTest.MatchString(content)):
			change.removed++
		case mark == '+' && skips(content, isTest, change.created):
			change.skips++
		}
	}
	ranges, _, _ := strings.Cut(hunks, "\n")
	change.emptied = strings.Contains(ranges, " +0,0 @@")
	return change
}

func skips(line string, isTest, created bool) bool {
	if disablesTest.MatchString(line) {
		return true
	}
	return isTest && (skipsTest.MatchString(line) || !created && cutsShort.MatchString(line))
}

// Suspect says how a file's change could make a check pass without the work being done, if it could.
// Only a reader can tell whether it does.
func Suspect(file, oldFile, patch string, checks []string) string {
	before := cmp.Or(oldFile, file)
	wasTest := testPath.MatchString(before)
	change := readTestChange(patch, wasTest || testPath.MatchString(file))
	var reasons []string
	switch {
	case wasTest && change.deleted:
		return file + ": a test file was deleted"
	case wasTest && change.emptied:
		return file + ": a test file was emptied"
	case wasTest && before != file: // a runner may not look there, even if the new name looks like a test's
		reasons = append(reasons, "a test file was renamed to "+file)
	case wasTest && change.opaque && !change.created:
		reasons = append(reasons, "a test file was changed in a way that no diff shows")
	}
	if change.skips > 0 {
		reasons = append(reasons, text.Count(change.skips, "new line")+" that may skip tests")
	}
	if change.removed > 0 {
		reasons = append(reasons, text.Count(change.removed, "line")+" of tests or assertions removed or changed")
	}
	reasons = append(reasons, runnerSuspects(file, patch, change.created || before != file)...)
	switch {
	case len(reasons) > 0:
		return fmt.Sprintf("%s: %s", before, strings.Join(reasons, "; "))
	case NamedIn(checks, before), NamedIn(checks, file):
		return file + ": changed, and named in a check's command"
	case configuresChecks(before), configuresChecks(file):
		return file + ": configuration that checks depend on was changed"
	default:
		return ""
	}
}

// NamedIn reports whether a file is a word of one of the commands.
func NamedIn(commands []string, file string) bool {
	words := strings.Fields(strings.Join(commands, " "))
	return slices.ContainsFunc(words, func(word string) bool { return path.Clean(strings.Trim(word, `"';`)) == file })
}

func configuresChecks(file string) bool {
	return pathglob.Matches(checkConfig, path.Base(file)) || pathglob.Matches(checkFolders, file)
}
