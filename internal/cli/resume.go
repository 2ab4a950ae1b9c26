package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func newResumeCommand(a *app) *cobra.Command {
	var resume control.Resume
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Go on after a pause, a login, a limit or a spent budget",
		Long: "Go on after a pause, a login, a limit or a spent budget. Later calls get this shell's environment.\n" +
			"With --max-turns, a supervised run that has ended goes on from its branch and its notes.",
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().StringSliceVar(&resume.Without, "without", nil, "make no further call to `SEAT`")
	cmd.Flags().Float64Var(&resume.BudgetUSD, "budget-usd", 0, "raise the budget to `DOLLARS` in all")
	cmd.Flags().Int64Var(&resume.BudgetTokens, "budget-tokens", 0, "raise the budget to `N` tokens in all")
	cmd.Flags().IntVar(&resume.MaxTurns, "max-turns", 0, "allow a supervised run `N` turns in all")
	cmd.Flags().StringVar(&resume.Model, "model", "", "go on with `MODEL[@EFFORT]`")
	cmd.Flags().StringVar(&resume.Seat, "seat", "", "the `SEAT` whose model changes (default: the executor)")
	cmd.Flags().StringVar(&resume.Message, "message", "", "a `TEXT` for a supervised run's next turn")
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, _ []string) error {
		resume.Expectation = expected()
		if err := r.Resume(ctx, resume); err != nil {
			return err
		}
		return a.acknowledge(r, "Resumed."+leftOutNotes(resume.Without, r.Spec.Seats))
	})
	return a.jsonFlag(cmd)
}

// leftOutNotes says what leaving out those seats means for the run.
func leftOutNotes(without []string, seats run.Seats) (notes string) {
	for _, name := range without {
		notes += fmt.Sprintf("\n%s gets no further call. One that has begun runs to its end.", name)
		if _, executes := seats.In(run.Executor).Named(name); executes {
			notes += " It is the executor, and no other seat takes its place, so work that needs another attempt fails."
		}
	}
	return notes
}
