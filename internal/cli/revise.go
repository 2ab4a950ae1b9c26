package cli

import (
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
)

func newReviseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "revise [TEXT] (--task KEY | --pr N)",
		Short: "Add verified work to a pull request, once you approve",
		Long: "Add verified work to a pull request, once you approve.\n" +
			"All that the pull request was held to still binds. The push goes to the same branch, and is never forced.",
		Args: cobra.MaximumNArgs(1),
	}
	o := a.startFlags(cmd)
	o.checkFlag()
	o.criterionFlag()
	revision := &intake.Revision{}
	o.request.Revision = revision
	flags := cmd.Flags()
	flags.IntVar(&revision.Pull, "pr", 0, "revise pull request `N`, also one that synod has not made")
	flags.BoolVar(&revision.FromPull, "from-pr", false,
		"take as work the failing checks, and the open threads of people with write access")
	flags.BoolVar(&revision.Sync, "sync", false, "merge the base, and have the executor resolve any conflicts")
	flags.BoolVar(&revision.Approved, "push", false, "push without waiting for approval, if the gate passes")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.start(cmd.Context(), o, run.TypeRevise, args) }
	return cmd
}
