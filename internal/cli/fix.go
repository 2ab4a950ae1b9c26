package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/run"
)

func newFixCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix RUN [FINDING]...",
		Short: "Fix a run's findings; by default a review's confirmed ones, or a build's open ones",
		Args:  cobra.MinimumNArgs(1),
	}
	o := a.startFlags(cmd)
	o.checkFlag()
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, ids []string) error {
		if err := r.AimFix(&o.request, ids); err != nil {
			return err
		}
		o.args = append([]string{r.ID}, ids...)
		source, err := a.SourceOf(ctx, r)
		if err != nil {
			return err
		}
		return a.startIn(ctx, source, o, run.TypeFix, nil)
	})
	return cmd
}
