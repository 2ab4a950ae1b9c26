package activities

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/synod/synod/internal/proc"
)

// intakeTimeout keeps a git filter or a provider's program that hangs from holding up every later run.
const intakeTimeout = 10 * time.Minute

// runIntake has a hidden command start a run. It is a process of its own, so that intake has the user's environment.
// The command's arguments start with the home, and it prints its result as JSON.
func runIntake[Result any](
	ctx context.Context, a *Activities, shell proc.Environment, input []byte, command string, args ...string,
) (result Result, err error) {
	ctx, cancel := context.WithTimeout(ctx, intakeTimeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, a.Executable, append([]string{command, a.Home.Dir, a.Home.ConfigFile}, args...)...)
	cmd.Env = shell
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	// After an interrupt, intake removes what it has prepared.
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 10 * time.Second
	out, err := cmd.Output()
	if err != nil {
		return result, fmt.Errorf("the process that starts the run ended with %w: %s", err, &stderr)
	}
	err = json.Unmarshal(out, &result)
	return result, err
}
