package cli

import (
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/stophook"
)

// newStopHookCommand refuses no command line, since the exit code of a usage error would hold the agent.
func newStopHookCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: stophook.Command + " AGENT", Hidden: true, DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), syscall.SIGTERM, syscall.SIGHUP)
			defer stop()
			return printJSON(a, stophook.Answer(ctx, a.Client, strings.Join(args, " "), a.In))
		},
	}
}
