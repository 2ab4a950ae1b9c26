package acceptance

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
	"github.com/synod/synod/internal/text"
)

// These refusals need no run. Like the others, each is a clause that can follow "since".
const (
	NoAnswer      = "it gave no usable answer"
	NoCommand     = "it gave no command"
	NoFile        = "it added no new file that is named as a test"
	BrokeCheckout = "it switched its checkout to another commit or branch"
)

// Trial is the run of a test writer's command on its tests alone.
type Trial struct {
	Command  string
	ExitCode int
	Result   testrun.Result
	Files    testrun.Files
	// Again means that the writer has had a turn to correct its tests.
	Again bool
}

// Refusal says why the tests cannot be frozen, or is empty if they can. They must fail in a way that the work can cure,
// which a build error or a failed import may be.
func (t Trial) Refusal() string {
	const maxReason = 300
	hopeless := []testrun.Cause{testrun.CauseNoTests, testrun.CauseTimeout, testrun.CauseNotStarted, testrun.CauseExitCode}
	result := t.Result
	inconclusive := result.Outcome == run.TestsInconclusive
	switch {
	case inconclusive && (t.ExitCode == 0 || slices.Contains(hopeless, result.Cause)):
		return "its command showed nothing (" + text.Clip(result.Reason, maxReason) + ")"
	case t.ExitCode == 0:
		return "its tests pass already"
	case result.Cause == testrun.CauseBuild && result.Missing == "" && !t.Again:
		// A new parameter looks like this too, so the writer has the last word.
		return "its tests do not build, and the error names nothing that is missing"
	case result.Cause == testrun.CauseImport && t.namesMissing() && !t.Again:
		return "its command names a module that does not exist"
	case len(result.Failures) > 0 && !result.Partial && !slices.ContainsFunc(result.Failures, t.Files.Declare):
		return "the only tests that fail are not in its files"
	default:
		return ""
	}
}

// namesMissing reports whether what could not be imported is the test module itself, or its package.
func (t Trial) namesMissing() bool {
	return slices.ContainsFunc(strings.Fields(t.Command), func(word string) bool {
		return t.Result.Missing != "" && strings.HasPrefix(word+".", t.Result.Missing+".")
	})
}

// Checks are those that run the tests.
func Checks(suites []build.Acceptance) []build.Check {
	var checks []build.Check
	for _, suite := range suites {
		check := build.Check{Name: suite.Check, Run: suite.Command}
		if suite.Before != nil && suite.Before.Tests != nil {
			check.Before = *suite.Before.Tests
		}
		checks = append(checks, check)
	}
	return checks
}

// Reading is what such a check's output says of its tests. Exiting with 0 is not enough, since the work could skip
// them, leave them out or exit before the first.
func Reading(check build.Check, result testrun.Result) run.TestResult {
	reading := result.Named().TestResult
	if reading.Outcome == run.TestsFailed {
		return reading
	}
	shortfall := reading.ShortOf(check.Before)
	if shortfall.Reason != "" {
		reading.Outcome = run.TestsInconclusive
		reading.Reason = shortfall.Reason
	}
	return reading
}
