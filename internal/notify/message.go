package notify

import (
	"context"
	"os/exec"
	"runtime"
	"time"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// Message is a notification about a run that has not started.
type Message struct {
	Title, Text, Next string
	State             run.State
	WaitingFor        run.WaitReason
}

// Send waits for the command that the setting how stands for. It gets the variables of a run's, with no SYNOD_RUN.
func (m Message) Send(ctx context.Context, how string, shell proc.Environment) error {
	if how == "" || how == config.Off {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", script(how, runtime.GOOS))
	cmd.Dir = "/"
	cmd.WaitDelay = time.Second
	cmd.Env = shell.With(
		"SYNOD_RUN=", "SYNOD_GATE=", "SYNOD_STATE="+string(m.State), "SYNOD_WAITING_FOR="+string(m.WaitingFor),
		"SYNOD_TITLE=synod: "+text.Line(m.Title), "SYNOD_MESSAGE="+text.Line(m.Text), "SYNOD_NEXT="+m.Next,
	)
	return cmd.Run()
}
