package reproduce

import (
	"fmt"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/testrun"
	"github.com/synod/synod/internal/text"
)

// A shell's codes for a program that it cannot run, or cannot find.
const exitCannotExecute, exitNotFound = 126, 127

// Outcome is how one run of the command went.
type Outcome struct {
	Exit proc.Exit
	// Output has both streams, without secrets.
	Output string
	// Obstacle says why the command was not run at all. Output is then that of the set-up, if any.
	Obstacle string
}

// Passed reports whether the command has succeeded.
func (o Outcome) Passed() bool { return o.Obstacle == "" && o.Code() == 0 }

// NotStarted reports whether the shell could not find or run a program.
func (o Outcome) NotStarted() bool { return o.Code() == exitCannotExecute || o.Code() == exitNotFound }

// Code is the exit code, or -1 if the command did not exit by itself.
func (o Outcome) Code() int {
	if o.Exit.Ending != proc.Exited {
		return -1
	}
	return o.Exit.Code
}

// Ending is a clause such as "it exited with code 1".
func (o Outcome) Ending() string {
	switch {
	case o.Obstacle != "":
		return o.Obstacle
	case o.Exit.Killed():
		return fmt.Sprintf("it was ended by a signal (%s)", o.Exit.Detail)
	case o.Exit.Ending == proc.Exited:
		return fmt.Sprint("it exited with code ", o.Exit.Code)
	default:
		return o.Exit.Detail
	}
}

// Tests is what a test runner has said in the output.
func (o Outcome) Tests() testrun.Result {
	end := o.Output[max(len(o.Output)-testrun.MaxRead, 0):]
	return testrun.Read(testrun.Execution{Output: end, ExitCode: o.Code(), TimedOut: o.Exit.Ending == proc.TimedOut})
}

// LastLines is the end of the output, indented for a message.
func (o Outcome) LastLines() string {
	const maxBytes, maxLines, maxLength = 8 << 10, 8, 200
	end := strings.TrimSpace(o.Output[max(len(o.Output)-maxBytes, 0):])
	if end == "" {
		return ""
	}
	lines := strings.Split(end, "\n")
	var shown strings.Builder
	for _, line := range lines[max(len(lines)-maxLines, 0):] {
		shown.WriteString("\n    " + text.Clip(text.Safe(line), maxLength))
	}
	return shown.String()
}
