package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/agent/acp"
	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/agent/tools"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/demo"
	"github.com/synod/synod/internal/store"
)

// hiddenCommands are those that synod itself runs, in processes that it starts.
func hiddenCommands(a *app) []*cobra.Command {
	return []*cobra.Command{{
		Use: daemonctl.DaemonCommand + " STATE-DIR NAME CONFIG-FILE", Hidden: true, Args: cobra.MinimumNArgs(3),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM)
			defer stop()
			return a.daemon.Run(ctx, args[0], args[1], args[2])
		},
	}, {
		Use: daemonctl.KeepCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := a.LocateHome()
			if err == nil {
				daemonctl.Keep(cmd.Context(), home, func(err error) { a.Say("%s", err) })
			}
			return err
		},
	}, {
		Use: tools.ServeCommand + " FOLDER", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			runner, err := tools.Load(args[0])
			if err != nil {
				return err
			}
			return tools.Serve(cmd.Context(), runner, &mcp.StdioTransport{})
		},
	}, {
		Use: demo.AgentCommand, Hidden: true, Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return demo.Agent(a.Shell.Get(provider.RequestVariable), a.Out) },
	}, {
		Use: acp.BridgeCommand + " PLAN-FILE PROGRAM [ARG...]", Hidden: true,
		Args: cobra.MinimumNArgs(2), DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM)
			defer stop()
			plan, err := store.ReadJSON[acp.Plan](args[0])
			if err == nil {
				err = acp.Run(ctx, plan, args[1:], acp.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
			}
			if err != nil { // the call's error is the end of stderr, where advice would be in the way
				a.Say("%s", err)
				return ExitFailed
			}
			return nil
		},
	}, newStopHookCommand(a)}
}
