package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func newMessageCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "message RUN TEXT",
		Short: "Tell a supervised executor something at its next turn",
		Args:  cobra.ExactArgs(2),
	}
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, words []string) error {
		message := control.Message{Expectation: expected(), Text: words[0]}
		if err := client.Send(ctx, r, run.SignalMessage, message); err != nil {
			return err
		}
		return a.acknowledge(r, "The next turn gets it.")
	})
	return a.jsonFlag(cmd)
}
