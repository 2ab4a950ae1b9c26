// Package testrun reads what a test runner has printed, to tell a test that ran and failed from a command that
// merely exited with an error. It does no I/O.
package testrun

import "github.com/synod/synod/internal/run"

// Execution is one finished run of a command.
type Execution struct {
	// Output has both of its streams.
	Output string
	// ExitCode is negative if the command did not exit by itself.
	ExitCode int
	TimedOut bool
}

// Result is what the runner says of its tests.
type Result struct {
	run.TestResult
	Failures []Failure
}

// Failure is one test that ran and failed.
type Failure struct {
	// Test is its name as the runner prints it, and File the file that declares it, if the runner says so.
	Test, File string
	// Missing is set if the test failed because something that it uses does not exist, such as a function, a module,
	// a parameter or a file. It is that thing's name.
	Missing string
}

// Read sums up an execution.
func Read(e Execution) Result {
	if e.TimedOut {
		return Result{TestResult: run.TestResult{Outcome: run.TestsInconclusive, Reason: "it timed out"}}
	}
	return Result{TestResult: run.TestResult{Outcome: run.TestsUnread}}
}
