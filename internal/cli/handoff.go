package cli

import (
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/run"
)

func newHandoffCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "handoff --task KEY",
		Short: "Turn a task's verified stages into a pull request, once you approve",
		Args:  cobra.NoArgs,
	}
	o := a.startFlags(cmd)
	o.checkFlag()
	o.groupFlag()
	cmd.Flags().StringVar(&o.request.Base, "base", "",
		"the `BRANCH` to propose it for (default: the remote's default branch)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.start(cmd.Context(), o, run.TypeHandoff, nil) }
	return cmd
}

func (o *startOptions) groupFlag() {
	o.cmd.Flags().StringSliceVar(&o.request.Group, "stages", nil,
		"hand off only the stages with these `IDS` (default: all that are eligible)")
}
