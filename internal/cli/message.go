package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/run/control"
)

func newMessageCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "message RUN TEXT",
		Short: "Tell an executor something at its next attempt or turn",
		Args:  cobra.ExactArgs(2),
	}
	stage := cmd.Flags().String("stage", "", "the stage's `ID`, if several could take it")
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, words []string) error {
		message := control.Message{Expectation: expected(), Text: words[0], Stage: *stage}
		told, err := r.Message(ctx, message)
		if err != nil {
			return err
		}
		if told == "" {
			return a.acknowledge(r, "The next turn gets it.")
		}
		return a.acknowledge(r, "The next attempt of stage "+told+" gets it. If it needs none, the report says so.")
	})
	return a.jsonFlag(cmd)
}
