package cli

import (
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/daemonctl"
)

func newVersionCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print synod's version",
		Args:  cobra.NoArgs,
		Run:   func(*cobra.Command, []string) { a.Print("synod %s", daemonctl.Version()) },
	}
}
