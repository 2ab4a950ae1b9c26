package cli

import (
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/run"
)

func newShipCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ship [BRIEF]",
		Short: "Take a brief to a verified branch, with one stop for your approval",
		Args:  cobra.MaximumNArgs(1),
	}
	o := a.startFlags(cmd)
	o.planFlags()
	o.checkFlag()
	o.criterionFlag()
	cmd.Flags().StringVar(&o.request.After, "after", "", "wait for `RUN` to pass, and build on its result")
	cmd.Flags().BoolVar(&o.request.Handoff, "handoff", false, "end with a pull request, after a second approval")
	cmd.Flags().StringVar(&o.request.Base, "base", "",
		"the `BRANCH` for that pull request (default: the remote's default branch)")
	applyFollow := o.followAfterHandoff()
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := applyFollow(); err != nil {
			return err
		}
		return a.start(cmd.Context(), o, run.TypeShip, args)
	}
	return cmd
}
