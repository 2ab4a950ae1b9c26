package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/run/control"
)

func newReverifyCommand(a *app) *cobra.Command {
	var request control.Reverify
	cmd := &cobra.Command{
		Use:   "reverify RUN [FINDING]...",
		Short: "Run another round of votes, or prove findings, even on a run that has ended",
		Long: "Run another round of votes, which makes more agent calls. It covers the named findings.\n" +
			"By default it covers the contested and unverified ones or, if there are none, all.\n\n" +
			"With --prove, a seat writes a test and a fix for each named finding instead, and synod runs them.\n" +
			"By default that covers the most severe findings that stand and are not proven, up to the run's --max-proofs.",
		Args: cobra.MinimumNArgs(1),
	}
	cmd.Flags().StringVar(&request.Note, "note", "", "`TEXT` for the voters, or for the seats that write the proofs")
	cmd.Flags().BoolVar(&request.Prove, "prove", false, "prove the findings with a test and a fix, instead of voting")
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, findings []string) error {
		request.Expectation = expected()
		request.Findings = findings
		if err := r.Reverify(ctx, request); err != nil {
			return err
		}
		if request.Prove {
			return a.acknowledge(r, "The proofs are on their way.")
		}
		return a.acknowledge(r, "Another round is on its way.")
	})
	return a.jsonFlag(cmd)
}
