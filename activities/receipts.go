package activities

import (
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/testrun"
)

const (
	receiptFile = "receipt.json"
	receiptTail = 4000
	// A shell exits with these when it could not run the command at all.
	exitCannotExecute, exitNotFound = 126, 127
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
	return testrun.Read(execution)
}

// reproReceipt counts a failure only if the command itself ran. The command's two streams
// both go to stdout, so whatever is on stderr comes from the sandbox or the shell.
func reproReceipt(command, commit string, job proc.Folder, exit proc.Exit) run.Receipt {
	receipt := receiptOf(command, commit, job, exit)
	receipt.Tests = new(readTests(job, exit).TestResult)
	ran := proc.Tail(job.Stderr(), 1) == "" && exit.Code != exitCannotExecute && exit.Code != exitNotFound
	receipt.Reproduced = ran && receipt.ExitCode > 0
	return receipt
}
