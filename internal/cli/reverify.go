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
		Short: "Run another round of votes, even on a run that has ended",
		Long: "Run another round of votes, which makes more agent calls. It covers the named findings.\n" +
			"By default it covers the contested and unverified ones or, if there are none, all.",
		Args: cobra.MinimumNArgs(1),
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
