package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func newRejectCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reject RUN REASON",
		Short: "Send a plan back to the lead, or call off a handoff",
		Args:  cobra.ExactArgs(2),
	}
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, reason []string) error {
		reject := control.Reject{Expectation: expected(), Reason: reason[0]}
		if err := client.Send(ctx, r, run.SignalReject, reject); err != nil {
			return err
		}
		return a.acknowledge(r, "Rejected.")
	})
	return a.jsonFlag(cmd)
}
