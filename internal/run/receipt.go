package run

// Receipt is the proof that synod ran a command on a commit.
type Receipt struct {
	Command  string `json:"command"`
	Commit   string `json:"commit"`
	ExitCode int    `json:"exitCode"`
	TimedOut bool   `json:"timedOut,omitempty"`
	// Reproduced is for a finding's command; Check, Stage, Flaky and Waiver are for a check.
	Reproduced bool   `json:"reproduced"`
	Check      string `json:"check,omitempty"`
	Stage      string `json:"stage,omitempty"`
	// Flaky means that it failed, and passed when it was run once more.
	Flaky  bool   `json:"flaky,omitempty"`
	Waiver string `json:"waiver,omitempty"`
	// Output is the end of what it printed.
	Output  string      `json:"output"`
	Sandbox SandboxKind `json:"sandbox"`
	// Tests is set where it matters whether a test ran: for a finding's command, a proof, and acceptance tests.
	Tests *TestResult `json:"tests,omitempty"`
}

// Passed reports whether the command exited with 0, and its tests, if they were read, really ran and passed.
func (r Receipt) Passed() bool {
	return r.ExitCode == 0 && (r.Tests == nil || r.Tests.Outcome == TestsPassed || r.Tests.Outcome == TestsUnread)
}

// TestOutcome is what a command's output says of its tests.
type TestOutcome string

// The outcomes.
const (
	// TestsPassed means that at least one test ran, and none failed.
	TestsPassed TestOutcome = "passed"
	// TestsFailed means that at least one test ran and failed.
	TestsFailed TestOutcome = "failed"
	// TestsInconclusive is a build error, a failed import, no test found, a timeout or the like.
	TestsInconclusive TestOutcome = "inconclusive"
	// TestsUnread means that the output is not that of a runner which synod knows, so there is only the exit code.
	TestsUnread TestOutcome = "unread"
)

// TestOutcomes lists them all.
var TestOutcomes = []TestOutcome{TestsPassed, TestsFailed, TestsInconclusive, TestsUnread}

// TestResult is a test runner's own account of one execution.
type TestResult struct {
	Outcome TestOutcome `json:"outcome"`
	Runner  string      `json:"runner,omitempty"`
	// Passed, Failed and Skipped count tests, as far as the runner prints them.
	Passed  int `json:"passed,omitempty"`
	Failed  int `json:"failed,omitempty"`
	Skipped int `json:"skipped,omitempty"`
	// Partial means that some tests failed while others could not run, as when one of two packages does not build.
	Partial bool `json:"partial,omitempty"`
	// Reason says why it is inconclusive, as a clause that can follow "because".
	Reason string `json:"reason,omitempty"`
}
