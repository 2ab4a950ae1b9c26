package cli

import (
	"fmt"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// ExitCode is an error that ends the process with nothing more to say.
type ExitCode int

// The exit codes. docs/runs.md says what each means.
const (
	ExitOK ExitCode = iota
	ExitFailed
	ExitUsage
	ExitWaiting
	ExitGateFailed
	ExitIncomplete
)

func (c ExitCode) Error() string { return fmt.Sprint("exit status ", int(c)) }

// exitFor is the code of a command that followed the run this far.
func exitFor(r *record.Record) ExitCode {
	switch {
	case !r.State.Closed():
		return ExitWaiting
	case !r.State.Settled():
		return ExitFailed
	case r.Gate == run.GateFailed:
		return ExitGateFailed
	case r.State == run.Incomplete, r.Gate == run.GateUndecided:
		return ExitIncomplete
	default:
		return ExitOK
	}
}
