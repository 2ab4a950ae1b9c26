package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/report"
)

func newCancelCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "cancel RUN",
		Short: "End a run and all its processes, and keep what it has found",
		Args:  cobra.ExactArgs(1),
		RunE: a.onRun(func(ctx context.Context, r *client.Run, _ []string) error {
			final, err := r.Cancel(ctx)
			if err != nil {
				return err
			}
			a.Say("Run %s: %s", r.ID, report.Headline(final))
			if a.json {
				return a.printReport(final, report.JSON)
			}
			return nil
		}),
	})
}
