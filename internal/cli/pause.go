package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func newPauseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "pause RUN",
		Short: "Let the calls under way finish, and start no more",
		Args:  cobra.ExactArgs(1),
	}
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, _ []string) error {
		if err := client.Send(ctx, r, run.SignalPause, control.Pause{Expectation: expected()}); err != nil {
			return err
		}
		return a.acknowledge(r, "Paused.")
	})
	return a.jsonFlag(cmd)
}
