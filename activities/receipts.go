package activities

import (
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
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

// reproReceipt counts a failure only if the command itself ran. The command's two streams
// both go to stdout, so whatever is on stderr comes from the sandbox or the shell.
func reproReceipt(command, commit string, job proc.Folder, exit proc.Exit) run.Receipt {
	receipt := receiptOf(command, commit, job, exit)
	ran := proc.Tail(job.Stderr(), 1) == "" && exit.Code != exitCannotExecute && exit.Code != exitNotFound
	receipt.Reproduced = ran && receipt.ExitCode > 0
	return receipt
}
