package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

func newFixCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fix RUN [FINDING]...",
		Short: "Fix a run's findings; by default a review's confirmed ones, or a build's open ones",
		Long: "Fix a run's findings; by default a review's confirmed ones, or a build's open ones.\n" +
			"If you name findings, you can leave out RUN, which is then the latest that has the first of them.",
		Args: cobra.MinimumNArgs(1),
	}
	o := a.startFlags(cmd)
	o.checkFlag()
	fix := a.onRun(func(ctx context.Context, r *client.Run, ids []string) error {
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
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return fix(cmd, a.withRunOfFinding(cmd.Context(), args))
	}
	return cmd
}

// withRunOfFinding lets the run be left out, as it is for `show` and `dismiss`: if the first argument is no run but a
// finding, the latest run that has it goes before it.
func (a *app) withRunOfFinding(ctx context.Context, args []string) []string {
	home, err := a.LocateHome()
	if err != nil || args[0] == store.LastRun {
		return args
	}
	if _, err := home.Find(args[0]); err == nil {
		return args
	}
	records, _ := a.Records() // opening the run says what is wrong
	r, _, _ := client.FirstFinding(client.RecordsOf(records, a.Here(ctx)), args[0])
	if r == nil {
		return args
	}
	return append([]string{r.ID}, args...)
}
