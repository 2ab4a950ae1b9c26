package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/run/control"
)

func newReverifyCommand(a *app) *cobra.Command {
	var note string
	cmd := &cobra.Command{
		Use:   "reverify RUN [FINDING]...",
		Short: "Buy another round of votes, also on a run that has ended",
		Long:  "Buy another round of votes: on the named findings, or else the contested and unverified ones, or else all.",
		Args:  cobra.MinimumNArgs(1),
	}
	cmd.Flags().StringVar(&note, "note", "", "`TEXT` for the voters")
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, findings []string) error {
		request := control.Reverify{Expectation: expected(), Findings: findings, Note: note}
		if err := r.Reverify(ctx, request); err != nil {
			return err
		}
		return a.acknowledge(r, "Another round is on its way.")
	})
	return a.jsonFlag(cmd)
}
