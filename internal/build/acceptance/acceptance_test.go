package acceptance

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
)

func suiteOf(stage string, paths ...string) build.Acceptance {
	suite := build.Acceptance{Check: build.AcceptanceCheck(stage), Worker: "writer"}
	for _, path := range paths {
		suite.Files = append(suite.Files, build.FrozenFile{Path: path, SHA256: run.Digest([]byte(stage))})
	}
	return suite
}

func TestOnlyNewTestFilesAreKept(t *testing.T) {
	changes := []Change{
		{Path: "limit_test.go", Added: true},
		{Path: "testdata/burst.json", Added: true},
		{Path: "old_test.go"},
		{Path: "moved_test.go", OldPath: "users_test.go"},
		{Path: "tests/test_frozen/__init__.py", Added: true},
		{Path: "conftest.py", Added: true},
		{Path: "burst.sh", Added: true},
		{Path: "stub.go", Added: true},
		{Path: "main.sh"},
		{Path: "gone_test.go"},
		{Path: "tests/__pycache__/a.pyc", Added: true},
		{Path: "vendor/x_test.go", Added: true},
	}
	named := []string{"./burst.sh", "stub.go", "main.sh"}
	kept := Kept(changes, named, "sh ./burst.sh main.sh", []string{"vendor/**", "tests/test_frozen.py"})
	require.Equal(t, []string{"limit_test.go", "testdata/burst.json", "conftest.py", "burst.sh"}, kept)
}

func TestEveryWayOfChangingAFrozenFileIsUndone(t *testing.T) {
	released := suiteOf("b", "free_test.go")
	released.Released = "It is wrong."
	frozen := Frozen([]build.Acceptance{suiteOf("a", "edited", "deleted", "moved", "folder/file", "file", "t.py"), released})
	undone := Undone(frozen, []Change{
		{Path: "edited"},
		{Path: "deleted"},
		{Path: "elsewhere", OldPath: "moved"},
		{Path: "folder", Added: true},
		{Path: "file/inside", Added: true},
		{Path: "free_test.go"},
		{Path: "edited.go"},
		{Path: "t/__init__.py", Added: true},
		{Path: "unittest.py", Added: true},
		{Path: "t/data.json", Added: true},
		{Path: "folder/other", Added: true},
	})
	require.Equal(t, []string{"deleted", "edited", "elsewhere", "file/inside", "folder", "moved", "t/__init__.py", "unittest.py"}, undone)
}

func TestAFileIsAlteredUnlessItsWriterLeftItSo(t *testing.T) {
	files := map[string]string{"same": "a", "edited": "b"}
	altered := Altered(
		[]build.Acceptance{suiteOf("a", "same", "edited"), suiteOf("b", "gone")},
		func(path string) ([]byte, bool) {
			content, exists := files[path]
			return []byte(content), exists
		})
	require.Equal(t, []string{"edited", "gone"}, altered)
}

func TestTestsMustFailInAWayThatTheWorkCanCure(t *testing.T) {
	const ownFailure = "--- FAIL: TestOwn (0.00s)\nFAIL\nFAIL\tcalc\t0.1s\nFAIL\n"
	const buildFailed = "\nFAIL\tcalc [build failed]\nFAIL\n"
	const typo = "# calc [calc.test]\n./a_test.go:3:2: declared and not used: x" + buildFailed
	for name, test := range map[string]struct {
		execution testrun.Execution
		again     bool
		want      string
	}{
		"a failing test":          {execution: testrun.Execution{Output: ownFailure, ExitCode: 1}},
		"an unknown runner fails": {execution: testrun.Execution{Output: "no", ExitCode: 1}},
		"a missing function": {
			execution: testrun.Execution{Output: "# calc [calc.test]\n./a_test.go:3:2: undefined: Max" + buildFailed, ExitCode: 1},
		},
		"another build error":  {execution: testrun.Execution{Output: typo, ExitCode: 1}, want: "do not build"},
		"the writer insists":   {execution: testrun.Execution{Output: typo, ExitCode: 1}, again: true},
		"passing tests":        {execution: testrun.Execution{Output: "ok  \tcalc\t0.1s\n"}, again: true, want: "pass already"},
		"an unknown pass":      {want: "pass already"},
		"no tests":             {execution: testrun.Execution{Output: "ok  \tcalc\t0.1s [no tests to run]\n"}, want: "no tests"},
		"no such command":      {execution: testrun.Execution{ExitCode: 127}, again: true, want: "could not be started"},
		"a timeout":            {execution: testrun.Execution{ExitCode: -1, TimedOut: true}, want: "timed out"},
		"somebody else's test": {execution: testrun.Execution{Output: strings.Replace(ownFailure, "Own", "Old", 1), ExitCode: 1}, want: "not in its files"},
	} {
		trial := Trial{
			ExitCode: test.execution.ExitCode, Result: testrun.Read(test.execution), Again: test.again,
			Files: map[string]string{"a_test.go": "package calc\n\nfunc TestOwn(t *testing.T) {}\n"},
		}
		if test.want == "" {
			require.Empty(t, trial.Refusal(), name)
		} else {
			require.Contains(t, trial.Refusal(), test.want, name)
		}
	}
}

func TestAMissingTestModuleIsNotMissingWork(t *testing.T) {
	for missing, refused := range map[string]bool{"tests.test_double": true, "tests": true, "double": false, "test": false} {
		result := testrun.Result{Cause: testrun.CauseImport, Missing: missing}
		trial := Trial{Command: "python3 -m unittest tests.test_double", ExitCode: 1, Result: result}
		require.Equal(t, refused, trial.Refusal() != "", missing)
	}
}

func TestARunnerThatReportedBeforeMustReportAgain(t *testing.T) {
	known, unknown := suiteOf("a"), suiteOf("b")
	known.Before = &run.Receipt{Tests: &run.TestResult{Runner: "go"}}
	unknown.Before = &run.Receipt{Tests: &run.TestResult{}}
	checks := Checks([]build.Acceptance{known, unknown})
	passes := func(check build.Check, output string) bool {
		return run.Receipt{Tests: new(Reading(check, testrun.Read(testrun.Execution{Output: output})))}.Passed()
	}
	require.False(t, passes(checks[0], ""))
	require.True(t, passes(checks[1], ""))
	require.False(t, passes(checks[0], "ok  \tcalc\t0.1s\n"))
	require.True(t, passes(checks[0], "=== RUN   TestA\n--- PASS: TestA (0.00s)\nPASS\nok  \tcalc\t0.1s\n"))
}

func TestEveryTestThatRanBeforeTheWorkMustPass(t *testing.T) {
	check := build.Check{Before: run.TestResult{Outcome: run.TestsFailed, Runner: "pytest", Passed: 1, Failed: 1}}
	for summary, outcome := range map[string]run.TestOutcome{
		"2 passed":               run.TestsPassed,
		"1 passed, 1 skipped":    run.TestsInconclusive,
		"1 passed, 1 deselected": run.TestsInconclusive,
		"1 xfailed, 1 xpassed":   run.TestsInconclusive,
	} {
		require.Equal(t, outcome, Reading(check, testrun.Read(testrun.Execution{Output: summary + " in 0.01s\n"})).Outcome, summary)
	}
}

func TestObjectionsBecomeOneQuestionForEachFrozenSuite(t *testing.T) {
	suites := []build.Acceptance{suiteOf("a", "a_test.py"), suiteOf("free", "free_test.py"), suiteOf("own", "own_test.py")}
	suites[1].Released = "It is wrong."
	wrong := []build.WrongTest{
		{Path: "./a_test.py::test_one", Reason: "first"},
		{Path: "a_test.py", Reason: strings.Repeat("long ", run.MaxQuestionSize)},
		{Path: "free_test.py", Reason: "settled"},
		{Path: "test_two", Reason: "no such file"},
	}
	questions := Disputes(suites, wrong)
	require.Len(t, questions, 2)
	require.Equal(t, "acceptance:a", questions[0].Releases)
	require.Contains(t, questions[0].Text, `"first"`)
	require.Less(t, len(questions[0].Text), run.MaxQuestionSize)
	require.Equal(t, "acceptance:own", questions[1].Releases)
	require.Empty(t, Disputes(nil, wrong))
}
