package proof

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
)

const (
	goOK      = "ok  \tcalc\t0.1s\n"
	goOld     = "=== RUN   TestOld\n--- PASS: TestOld (0.00s)\n"
	goTerse   = "--- FAIL: TestNew (0.00s)\nFAIL\nFAIL\tcalc\t0.1s\n"
	goFails   = goOld + "=== RUN   TestNew\n" + goTerse
	goNew     = "=== RUN   TestNew\n--- PASS: TestNew (0.00s)\n"
	goSkipped = "=== RUN   TestNew\n--- SKIP: TestNew (0.00s)\n"
)

func executionOf(output string) testrun.Execution {
	if strings.Contains(output, "FAIL") {
		return testrun.Execution{Output: output, ExitCode: 1}
	}
	return testrun.Execution{Output: output}
}

// afterPass begins an attempt whose one check has passed on the work with that output.
func afterPass(output string) *Attempt {
	read := func(build.CheckResult) testrun.Result { return testrun.Read(executionOf(output)) }
	trials := Trials([]build.Check{{Name: "test"}}, []build.CheckResult{{Check: "test", Passed: true}}, read)
	a := Begin("base", oneTest, trees, trials)
	a.Commit, a.Work = "draft", "work"
	return a
}

func TestTheTestThatFailedMustPassOnTheWork(t *testing.T) {
	type runs = [][2]string // each has its commit and its output
	red := [2]string{"draft", goFails}
	for name, test := range map[string]struct {
		passing string
		runs    runs
		// reason is empty for a proof.
		reason string
		notRun bool
	}{
		"it passes":             {goOld + goNew + goOK, runs{red}, "", false},
		"it skips itself":       {goOld + goSkipped + goOK, runs{red}, "only 1 of the 2", true},
		"it is left out":        {goOld + goOK, runs{red}, "only 1 of the 2", true},
		"another is skipped":    {goOld + goNew + goSkipped + goOK, runs{red}, "went up", false},
		"the code exits":        {"", runs{red, {"base", goOld + goOK}}, "no report from go", true},
		"the check is quiet":    {"", runs{red, {"base", ""}}, "no report when it passes", false},
		"-v shows a pass":       {goOK, runs{red, {"work", goOld + goNew + goOK}}, "", false},
		"-v shows a skip":       {goOK, runs{red, {"work", goOld + goSkipped + goOK}}, "only 1 of the 2", true},
		"-v shows no test":      {goOK, runs{red, {"work", goOK}}, "names no test", true},
		"-v shows a failure":    {goOK, runs{red, {"work", goFails}}, "run again", false},
		"-v does not get there": {goOK, runs{{"draft", goTerse}}, "ignores GOFLAGS", false},
	} {
		t.Run(name, func(t *testing.T) {
			a := afterPass(test.passing)
			for _, due := range test.runs {
				require.Equal(t, due[0], a.Next())
				require.Equal(t, test.passing == goOK, a.Due[0].Check.Verbose)
				execution := executionOf(due[1])
				a.Take(run.Receipt{ExitCode: execution.ExitCode}, testrun.Read(execution), func(testrun.Failure) bool { return true })
				require.Equal(t, due[0] == "work", a.Key == "", "a run on the work says nothing of later work")
			}
			require.Empty(t, a.Next())
			require.Equal(t, test.reason == "", a.Status == build.Proven)
			require.Contains(t, a.Reason, test.reason)
			result := build.ProofResult{Status: a.Status, NotRun: a.NotRun, Required: true}
			require.Equal(t, test.notRun, result.Lacking())
			require.Equal(t, test.reason != "" && !test.notRun, result.NeedsVerdict())
		})
	}
}

func TestAProofIsNotKeptForWorkOnWhichOtherTestsPassed(t *testing.T) {
	require.NotEqual(t, afterPass(goOld+goNew+goOK).Key, afterPass(goOld+goSkipped+goOK).Key)
}
