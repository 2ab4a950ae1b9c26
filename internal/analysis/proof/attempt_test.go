package proof

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
)

func outcome(exitCode int, result testrun.Result) Outcome {
	return Outcome{Receipt: run.Receipt{ExitCode: exitCode, Tests: &result.TestResult, Check: "lint"}, Result: result}
}

func failing(failure testrun.Failure) Outcome {
	counts := run.TestResult{Outcome: run.TestsFailed, Runner: "go", Passed: 1, Failed: 1}
	return outcome(1, testrun.Result{TestResult: counts, Failures: []testrun.Failure{failure}})
}

func passing(passed, skipped int) Outcome {
	return outcome(0, testrun.Result{TestResult: run.TestResult{Outcome: run.TestsPassed, Passed: passed, Skipped: skipped}})
}

func unread(exitCode int) Outcome {
	return outcome(exitCode, testrun.Result{TestResult: run.TestResult{Outcome: run.TestsUnread}})
}

func inconclusive(cause testrun.Cause) Outcome {
	return outcome(1, testrun.Result{TestResult: run.TestResult{Outcome: run.TestsInconclusive, Reason: "of that"}, Cause: cause})
}

func TestOnlyRedAndThenGreenIsAProof(t *testing.T) {
	red, green := failing(testrun.Failure{Test: "TestA"}), passing(2, 0)
	otherRed, lessRed := red, red
	otherRed.Output = "TypeError"
	lessRed.Result.Passed++
	files := Files{
		Tests: map[string]string{"a_test.go": "func TestA(t *testing.T) {}"},
		Fix:   []File{edited("a.go", "+const Unit = 5")},
	}
	for name, c := range map[string]struct {
		command string
		// runs are those without the fix, with it, without it again, of the check and on the base, as far as the attempt must get.
		runs   []Outcome
		status analysis.ProofStatus
		origin analysis.Origin
		reason string
		voter  bool
	}{
		"a new fault":           {runs: []Outcome{red, green, red, green, green}, status: analysis.Proven, origin: analysis.OriginChange},
		"an old fault":          {runs: []Outcome{red, green, red, green, red}, status: analysis.Proven, origin: analysis.OriginBase},
		"a fault in new code":   {runs: []Outcome{red, green, red, green, inconclusive(testrun.CauseBuild)}, status: analysis.Proven, origin: analysis.OriginNewCode},
		"a timeout on the base": {runs: []Outcome{red, green, red, green, inconclusive(testrun.CauseTimeout)}, status: analysis.Proven, origin: analysis.OriginUnknown},
		"another failure there": {runs: []Outcome{red, green, red, green, otherRed}, status: analysis.Proven, origin: analysis.OriginUnknown},
		"one of two is new":     {runs: []Outcome{red, green, red, green, lessRed}, status: analysis.Proven, origin: analysis.OriginChange},
		"it is flaky":           {runs: []Outcome{red, green, green}, reason: "may be flaky"},
		"it passes anyway":      {runs: []Outcome{green}, status: analysis.NotReproduced, reason: "passed without a fix"},
		"it does not build":     {runs: []Outcome{inconclusive(testrun.CauseBuild)}, reason: "No test ran and failed"},
		"it needs the fix":      {runs: []Outcome{failing(testrun.Failure{Test: "TestA", Missing: "Unit"})}, reason: "which the fix adds"},
		"another test fails":    {runs: []Outcome{failing(testrun.Failure{Test: "TestB"})}, reason: "none of the proof's test files"},
		"it never passes":       {runs: []Outcome{red, red}, reason: "failed with the fix too"},
		"the fix skips it":      {runs: []Outcome{red, passing(2, 1)}, reason: "does not show that the failing test ran"},
		"the fix drops it":      {runs: []Outcome{red, passing(1, 0)}, reason: "does not show that the failing test ran"},
		"the fix exits early":   {runs: []Outcome{red, unread(0)}, reason: "does not show that the failing test ran"},
		"a check fails":         {runs: []Outcome{red, green, red, red}, reason: `the check "lint" fails`},
		"an unknown runner":     {runs: []Outcome{unread(1), unread(0), unread(1), green, unread(0)}, origin: analysis.OriginChange, reason: "which synod can read", voter: true},
		"a command that prints": {command: "cat log; go test", runs: []Outcome{red, green, red, green, green}, origin: analysis.OriginChange, reason: "could be anything", voter: true},
	} {
		attempt := Attempt{
			Proof:      analysis.Proof{Status: analysis.Inconclusive, Command: cmp.Or(c.command, "go test ."), TestsCommit: "tests", Commit: "fix"},
			BaseCommit: "base", Demanded: []build.Check{{Name: "lint"}},
		}
		for i, o := range c.runs {
			trial, due := attempt.Next()
			require.True(t, due, name)
			require.Equal(t, []string{"tests", "fix", "tests", "fix", "base"}[i], trial.Commit, name)
			attempt.Take(o, files)
		}
		_, due := attempt.Next()
		require.False(t, due, name)
		require.Equal(t, cmp.Or(c.status, analysis.Inconclusive), attempt.Status, name)
		require.Equal(t, c.origin, attempt.Origin, name)
		require.Contains(t, attempt.Reason, c.reason, name)
		require.Equal(t, c.voter, attempt.NeedsVoter(), name)
	}
}

func TestOneFailureHasOneSignature(t *testing.T) {
	const failure = "--- FAIL: TestA (0.01s)\n    a_test.go:7: got 2\nmain.f(0xc0012)\n\t/w/a.go:12 +0x1d\n"
	moved := strings.NewReplacer("0.01s", "0.25s", "a.go:12", "a.go:40", "0xc0012", "0xc0fe0").Replace(failure)
	require.Equal(t, signature(failure), signature(moved))
	require.NotEqual(t, signature(failure), signature(strings.Replace(failure, "got 2", "got 3", 1)))
}
