package cli

import (
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/run"
)

func newCheckCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Run the set-up and the checks on HEAD in a private checkout, as a build would",
		Args:  cobra.NoArgs,
	}
	o := &startOptions{cmd: cmd}
	cmd.Flags().StringVar(&o.request.At, "at", "", "check `REF` instead of HEAD")
	o.checkFlag()
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.start(cmd.Context(), o, run.TypeCheck, nil) }
	return a.jsonFlag(cmd)
}
