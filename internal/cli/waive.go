package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
)

func newWaiveCommand(a *app) *cobra.Command {
	var waive control.Waive
	cmd := &cobra.Command{
		Use:   "waive RUN ID --reason TEXT",
		Short: "Waive a criterion, a check or a verifier's finding, in this run and the later ones of its plan",
		Args:  cobra.ExactArgs(2),
	}
	cmd.Flags().StringVar(&waive.Reason, "reason", "", "why, in a `TEXT` that stays in the report")
	cmd.Flags().StringVar(&waive.Stage, "stage", "", "only in the stage with this `ID`, and not in the final verification")
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, id []string) error {
		if err := control.CheckText("reason", waive.Reason); err != nil {
			return fault.Usage("%w", err).Next("add --reason 'why this is acceptable'")
		}
		waive.Expectation = expected()
		waive.ID = id[0]
		if err := r.Waive(ctx, waive); err != nil {
			return err
		}
		current, err := r.Record()
		if err != nil {
			return err
		}
		return a.acknowledge(r, waivedMessage(current))
	})
	return a.jsonFlag(cmd)
}

func waivedMessage(r *record.Record) string {
	const ended = "Waived. The run has ended and keeps its gate, but the waiver counts in the task's later runs."
	switch {
	case !r.State.Closed():
		return "Waived."
	case r.Type == run.TypeFix && r.Gate != run.GatePassed:
		return fmt.Sprintf("%s\nFix again, or take the work as it is with `synod apply %s --stage %s`.",
			ended, r.ID, run.TypeFix)
	default:
		return ended
	}
}
