// Package testrun reads what a test runner has printed, to tell a test that ran and failed from a command that
// merely exited with an error. It does no I/O.
package testrun

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
)

// Execution is one finished run of a command.
type Execution struct {
	// Output has both of its streams.
	Output string
	// ExitCode is negative if the command did not exit by itself.
	ExitCode int
	TimedOut bool
}

// Result is what the runners say of their tests. Without -v or -json, Go prints neither passed nor skipped tests, so a
// package that passes counts as one test.
type Result struct {
	run.TestResult
	// Failures is empty unless the outcome is that tests failed. A runner may count more failures than it names.
	Failures []Failure
	// Assumed is the part of Passed that stands for Go packages which named no test.
	Assumed int
	// Terse means that Go has named its failed tests alone. Cut means that the start of the output was not read.
	Terse, Cut bool
	// Cause is set if the result is inconclusive or partial.
	Cause Cause
	// Missing is the name, module or file whose absence is behind the Cause, or behind an unknown runner's failure.
	Missing string
}

// Named is the result of a run in which Go was given -v. A package that then names no test has run none, as when its
// code exits before the first.
func (r Result) Named() Result {
	r.Passed -= r.Assumed
	r.Assumed = 0
	if r.Outcome == run.TestsPassed && r.Passed == 0 {
		r.Outcome = run.TestsInconclusive
		r.Reason = "its output names no test, as `go test -v` would"
		r.Cause = CauseNoTests
	}
	return r
}

// errorLines is how many lines from its end a command's last error is looked for.
const errorLines = 5000

// Read sums up an execution, which may have started several runners.
func Read(e Execution) Result {
	lines := splitLines(e.Output)
	told, rest := scan(lines)
	rest = rest[max(len(rest)-errorLines, 0):]
	if stopped := endingOf(e); stopped != nil {
		return told.inconclusive(*stopped)
	}
	if len(told.runners) == 0 {
		return readUnknown(rest, e.ExitCode)
	}
	// Compilers and loaders print their errors outside the runner's report.
	unexplained := told.problem == nil && told.failed == 0 || told.problem != nil && told.problem.cause == CauseCrash
	if e.ExitCode != 0 && unexplained {
		told.problem = cmp.Or(scriptProblem(rest), told.problem)
	}
	if told.problem != nil && told.problem.cause == CauseBuild && told.problem.missing == "" {
		told.problem.missing = missingInBuild(lines)
	}
	return told.result(e.ExitCode)
}

// endingOf finds the endings after which no output can be taken as complete.
func endingOf(e Execution) *problem {
	const (
		exitOfTimeout                   = 124
		exitCannotExecute, exitNotFound = 126, 127
		// A shell adds the number of the signal to 128.
		firstSignal, lastSignal = 129, 159
	)
	switch code := e.ExitCode; {
	case e.TimedOut, code == exitOfTimeout:
		return &problem{cause: CauseTimeout, reason: "it timed out"}
	case code == exitCannotExecute, code == exitNotFound:
		return new(notStartedProblem(""))
	case code < 0, code >= firstSignal && code <= lastSignal:
		return &problem{cause: CauseCrash, reason: "it was killed or crashed"}
	default:
		return nil
	}
}

func readUnknown(lines []string, exitCode int) Result {
	result := Result{TestResult: run.TestResult{Outcome: run.TestsUnread}}
	if exitCode == 0 {
		return result
	}
	if found := scriptProblem(lines); found != nil {
		return report{}.inconclusive(*found)
	}
	result.Missing = missingInScript(lines)
	return result
}

// report is what one or more runners have said.
type report struct {
	runners                 []string
	passed, failed, skipped int
	assumed                 int
	terse                   bool
	failures                []Failure
	// problem is the first thing that kept tests from running.
	problem *problem
}

func (r *report) add(other report) {
	for _, name := range other.runners {
		if !slices.Contains(r.runners, name) {
			r.runners = append(r.runners, name)
		}
	}
	r.passed += other.passed
	r.failed += other.failed
	r.skipped += other.skipped
	r.assumed += other.assumed
	r.terse = r.terse || other.terse
	r.failures = append(r.failures, other.failures...)
	if other.problem != nil {
		r.note(*other.problem)
	}
}

func (r *report) fail(f Failure) {
	r.failed++
	r.failures = append(r.failures, f)
}

// failOnce counts a test once, however many of its subtests have failed. seen maps the ids so far to their places in
// failures. The test has only missed something if all those subtests have.
func (r *report) failOnce(seen map[string]int, id string, f Failure) {
	at, again := seen[id]
	switch {
	case !again:
		seen[id] = len(r.failures)
		r.fail(f)
	case f.Missing == "":
		r.failures[at].Missing = ""
	}
}

func (r *report) note(p problem) {
	if r.problem == nil {
		r.problem = &p
	}
}

// expect falls back on a summary's count if the output explains none of the failures, as when its start is cut off.
func (r *report) expect(failed int) {
	if r.problem == nil && r.failed == 0 {
		r.failed = failed
	}
}

// result believes a report only if the exit code agrees with it.
func (r report) result(exitCode int) Result {
	switch {
	case r.failed > 0 && exitCode == 0:
		return r.inconclusive(problem{cause: CauseExitCode, reason: "it reported failed tests but exited with code 0"})
	case r.failed > 0:
		result := r.counted(run.TestsFailed)
		result.Failures = r.failures
		if r.problem != nil {
			result.Partial = true
			result.Cause, result.Missing = r.problem.cause, r.problem.missing
		}
		return result
	case r.problem != nil:
		return r.inconclusive(*r.problem)
	case r.passed == 0 && r.skipped > 0:
		return r.inconclusive(problem{cause: CauseNoTests, reason: "every test was skipped"})
	case r.passed == 0:
		return r.inconclusive(noTestsProblem(""))
	case exitCode != 0:
		reason := fmt.Sprintf("it exited with code %d although no test failed", exitCode)
		return r.inconclusive(problem{cause: CauseExitCode, reason: reason})
	default:
		return r.counted(run.TestsPassed)
	}
}

func (r report) inconclusive(p problem) Result {
	result := r.counted(run.TestsInconclusive)
	result.Reason, result.Cause, result.Missing = p.reason, p.cause, p.missing
	return result
}

func (r report) counted(outcome run.TestOutcome) Result {
	names := strings.Join(r.runners, ", ")
	return Result{
		TestResult: run.TestResult{Outcome: outcome, Runner: names, Passed: r.passed, Failed: r.failed, Skipped: r.skipped},
		Terse:      r.terse,
		Assumed:    r.assumed,
	}
}
