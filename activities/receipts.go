package activities

import (
	"fmt"
	"os"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
	"github.com/synod/synod/internal/text"
)

const (
	receiptFile = "receipt.json"
	receiptTail = 4000
)

// receiptOf gives a command that did not exit by itself the code -1.
func receiptOf(command, commit string, job proc.Folder, exit proc.Exit) run.Receipt {
	output := proc.Tail(job.Stdout(), receiptTail) + proc.Tail(job.Stderr(), receiptTail) + exit.Detail
	receipt := run.Receipt{
		Command: command, Commit: commit, ExitCode: exit.Code, TimedOut: exit.Ending == proc.TimedOut,
		Sandbox: run.Unconfined, Output: strings.ToValidUTF8(output, "\ufffd"),
	}
	if exit.Ending != proc.Exited {
		receipt.ExitCode = -1
	}
	if defined, err := job.Job(); err == nil && defined.Sandbox != nil {
		receipt.Sandbox = defined.Sandbox.Mechanism
	}
	return receipt
}

// readTests reads the end of a command's output, since a runner prints its failures and its summary last.
func readTests(job proc.Folder, exit proc.Exit) testrun.Result {
	const maxOutput = 8 << 20
	execution := testrun.Execution{
		Output: proc.Tail(job.Stdout(), maxOutput), ExitCode: exit.Code, TimedOut: exit.Ending == proc.TimedOut,
	}
	if exit.Ending != proc.Exited {
		execution.ExitCode = -1
	}
	result := testrun.Read(execution)
	info, err := os.Stat(job.Stdout())
	result.Cut = err == nil && info.Size() > maxOutput
	return result
}

// readSandboxedTests is readTests for a job of the tight sandbox. The command's two streams both go to stdout,
// so whatever is on stderr comes from the sandbox or the shell.
func readSandboxedTests(job proc.Folder, exit proc.Exit) testrun.Result {
	const maxComplaint = 200
	complaint := text.Line(proc.Tail(job.Stderr(), maxComplaint))
	if complaint == "" || exit.Code == 0 {
		return readTests(job, exit)
	}
	reason := fmt.Sprintf("it could not be started (%s)", complaint)
	return testrun.Result{TestResult: run.TestResult{Outcome: run.TestsInconclusive, Reason: reason}}
}

// reproduces counts a failure only if a test ran and failed, or if the output does not say and a voter must.
func reproduces(outcome run.TestOutcome, exitCode int) bool {
	return outcome == run.TestsFailed || outcome == run.TestsUnread && exitCode > 0
}

func reproReceipt(command, commit string, job proc.Folder, exit proc.Exit) run.Receipt {
	receipt := receiptOf(command, commit, job, exit)
	receipt.Tests = new(readSandboxedTests(job, exit).TestResult)
	receipt.Reproduced = reproduces(receipt.Tests.Outcome, receipt.ExitCode)
	return receipt
}
