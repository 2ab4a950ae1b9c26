package main

import (
	"fmt"

	"github.com/synod/synod/internal/run"
)

// exitCode, as an error, ends the process with nothing more to say.
type exitCode int

const (
	exitOK exitCode = iota
	exitFailed
	exitUsage
	exitWaiting
	exitGateFailed
	exitIncomplete
)

func (c exitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

// exitFor is the code of a command that followed the run this far.
func exitFor(r *run.Record) exitCode {
	switch {
	case !r.State.Closed():
		return exitWaiting
	case !r.State.Settled():
		return exitFailed
	case r.Gate == run.GateFailed:
		return exitGateFailed
	case r.State == run.Incomplete, r.Gate == run.GateUndecided:
		return exitIncomplete
	default:
		return exitOK
	}
}
