package plan

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

func anyExactly(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(strings.Join(patterns, "|"))
}

var (
	// loadedFirst is the end of a path that Python prefers to the .py file of the same name.
	loadedFirst = regexp.MustCompile(`/__init__\.[^/]+$|(\.[\w-]+)?\.(so|pyd)$`)
	testModule  = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test)\.py$`)
	// rootRunner is a module that `python -m` loads in place of a runner's.
	rootRunner = regexp.MustCompile(`^(unittest|_?pytest|pluggy|doctest)(/__(init|main)__)?\.pyc?$`)
	// runnerModule adds those that Python may load in place of a runner or before it, depending on its path.
	runnerModule = anyExactly(rootRunner.String(), `(^|/)(unittest|pytest|sitecustomize|usercustomize)\.pyc?$`)
	// runnerConfig names the files that choose which tests run, and what is loaded with them.
	runnerConfig = strings.Fields(`conftest.py pytest.ini .pytest.ini pytest.toml .pytest.toml tox.ini setup.cfg
		pyproject.toml package.json .npmrc jest.config.* jest.setup.* vitest.config.* vitest.setup.* vite.config.*
		setupTests.* .mocharc* Makefile GNUmakefile`)

	sourceFile = regexp.MustCompile(`\.(py|go|rs|[cm]?[jt]sx?)$`)
	toolScript = regexp.MustCompile(`(^|/)(setup\.py|[^/]*\.config\.\w+|\.[^/]*)$`)
	comment    = regexp.MustCompile(`^\s*(/?\*|>>> ).*|(^|\s)(#($|[^\[])|//).*`)
	// seesTests matches code that uses a test framework, or asks whether tests are running.
	seesTests = anyExactly(
		`\b(import\s+([\w.]+,\s*)*|^\s*from\s+)(unittest|_?pytest)\b`, `\b(unittest|pytest)\.\w+[.(]`,
		`\bTestCase\.(assert|fail|run)`, `\bSkipTest\b`,
		`['"](unittest|pytest|jest|vitest|@jest/[\w-]+|node:test|node:assert(/strict)?)['"]`,
		`\b(PYTEST_CURRENT_TEST|PYTEST_VERSION|JEST_WORKER_ID|VITEST|NODE_TEST_CONTEXT)\b`,
		`\b(jest|vi)\.(fn|mock|spyOn)\(`, `\btypeof (jest|describe)\b`, `\bNODE_ENV\s*[!=]==?\s*['"]test['"]`,
		`\btesting\.Testing\(\)`, `\bflag\.Lookup\("test\.`, `\bcfg!\(test\)`, `\bcfg\(not\(test\)\)`,
	)
	// exitsAtOnce ends the process with 0, and gives a runner no chance to object.
	exitsAtOnce = regexp.MustCompile(`\b(_exit|(syscall|unix)\.Exit|process\.reallyExit)\(\s*(0|os\.EX_OK)\s*\)`)
)

// shadowedBy is the module in whose place Python would load the file. A file with no extension may link to a package.
func shadowedBy(file string) string { return loadedFirst.ReplaceAllString(file, "") + ".py" }

// Shadows reports whether Python would load a file in place of a module, as it does a/__init__.py in place of a.py.
func Shadows(file, module string) bool { return shadowedBy(file) == module }

// ReplacesRunner reports whether a new file at that path would run in place of a test runner, and report for it.
func ReplacesRunner(file string) bool { return rootRunner.MatchString(file) }

// runnerSuspects says how a file's change could get at the test runner without touching a test.
func runnerSuspects(file, patch string, isNew bool) []string {
	var reasons []string
	if isNew && loadedFirst.MatchString(file) && testModule.MatchString(shadowedBy(file)) {
		reasons = append(reasons, "Python loads this in place of any "+shadowedBy(file))
	}
	if isNew && runnerModule.MatchString(file) {
		reasons = append(reasons, "a new module has the name of a test runner, or of a start-up hook")
	}
	if !isProductCode(file) {
		return reasons
	}
	seeing := countAdded(patch, seesTests)
	if seeing > 0 {
		reasons = append(reasons,
			text.Count(seeing, "new line")+" outside the tests that may use a test framework or detect a test run")
	}
	exiting := countAdded(patch, exitsAtOnce)
	if exiting > 0 {
		reasons = append(reasons, text.Count(exiting, "new line")+" that may end a test run with exit code 0")
	}
	return reasons
}

func isProductCode(file string) bool {
	forTools := IsTest(file) || SupportsTests(file) || configuresChecks(file) || toolScript.MatchString(file)
	return sourceFile.MatchString(file) && !forTools
}

// countAdded counts the added lines whose code, without comments, matches.
func countAdded(patch string, pattern *regexp.Regexp) int {
	_, hunks, _ := strings.Cut("\n"+patch, "\n@@")
	count := 0
	for line := range strings.Lines(hunks) {
		if line[0] == '+' && pattern.MatchString(comment.ReplaceAllString(line[1:], "")) {
			count++
		}
	}
	return count
}

// UndoneFor reports whether a finding's proof is run without a fix's change to the file, since that could make it pass
// with the fault still there. A file that the proof's own fix has changed is where the fault is, so that stays.
func UndoneFor(retest build.Retest, file string) bool {
	if slices.ContainsFunc(retest.Tests, func(test run.Document) bool { return Shadows(file, test.Name) }) {
		return true
	}
	name := path.Base(file)
	loadedWithTests := SupportsTests(file) || IsTest(file) && name == "__init__.py"
	steersRunner := loadedWithTests || runnerModule.MatchString(file) || pathglob.Matches(runnerConfig, name)
	return steersRunner && !strings.Contains(retest.FixPatch, " b/"+file+"\n")
}
