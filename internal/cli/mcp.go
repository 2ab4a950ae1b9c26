package cli

import (
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/mcp"
)

func newMCPCommand(a *app) *cobra.Command {
	server := mcp.Server{Version: daemonctl.Version()}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the Model Context Protocol on standard input and output",
		Long: "Serve the Model Context Protocol: an agent can start, follow and answer runs, and ask about, prove and fix\n" +
			"their findings. It cannot approve or dismiss.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			a.Shell, err = mcp.DropUnset(a.Shell)
			if err != nil {
				return err
			}
			server.Client = a.Client
			server.Installed = a.Shell.Get(mcp.InstalledVariable) != ""
			if a.InputIsTerminal() {
				a.Say("Waiting for an MCP client on standard input. Ctrl-D ends it; `synod install` sets a client up.")
			}
			return server.Serve(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&server.Caller, "host", "",
		"the `PROVIDER` of the calling agent, which then takes seats in the runs that it starts")
	return cmd
}
