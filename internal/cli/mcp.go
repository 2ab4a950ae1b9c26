package cli

import (
	"bytes"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/console"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/mcp"
)

func newMCPCommand(a *app) *cobra.Command {
	server := mcp.Server{Version: daemonctl.Version(), Open: a.open}
	server.Command = func(ctx context.Context, input string, args ...string) ([]byte, error) {
		var out, said bytes.Buffer
		quiet := &app{Console: &console.Console{In: strings.NewReader(input), Out: &out, Err: &said}, shell: a.shell}
		err := quiet.command(ctx, args...)
		return out.Bytes(), err
	}
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the Model Context Protocol on standard input and output",
		Long:  "Serve the Model Context Protocol: an agent can start, follow and answer runs. It cannot approve.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			a.shell, err = mcp.DropUnset(a.shell)
			if err != nil {
				return err
			}
			server.Installed = a.shell.Get(mcp.InstalledVariable) != ""
			if a.InputIsTerminal() {
				a.Say("Waiting for an MCP client on standard input. Ctrl-D ends it; `synod install` sets a client up.")
			}
			return server.Serve(cmd.Context())
		},
	}
	cmd.Flags().StringVar(&server.Caller, "host", "", "the `PROVIDER` of the calling agent, which then takes seats in the runs that it starts")
	return cmd
}
