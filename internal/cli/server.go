package cli

import (
	"context"
	"runtime"
	"strconv"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

func newServerCommand(a *app) *cobra.Command {
	child := func(use, short string, do func(context.Context, daemonctl.Server) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
			server, err := a.server(cmd.Context())
			if err != nil {
				return err
			}
			return do(cmd.Context(), server)
		}}
	}
	return parentCommand("server", "Manage the daemon, which otherwise starts and stops by itself",
		a.jsonFlag(child("start", "Start the daemon", a.startServer)),
		child("stop", "Stop the daemon; agents carry on, and open runs go on at the next start", a.stopServer),
		a.jsonFlag(child("status", "Say whether the daemon runs, and where", a.serverStatus)),
		child("env", "Print the variables with which the temporal CLI reaches the server", a.serverEnv),
		child("install", "Set up a user service that continues open runs after a reboot", a.installService),
		child("uninstall", "Remove the user service", a.uninstallService),
	)
}

func (a *app) server(ctx context.Context) (daemonctl.Server, error) {
	home, cfg, err := a.Settings(config.Project{Root: a.Here(ctx).Root})
	if err != nil {
		return daemonctl.Server{}, err
	}
	return daemonctl.Configured(home, cfg)
}

func (a *app) startServer(ctx context.Context, server daemonctl.Server) error {
	if _, err := server.Ensure(ctx); err != nil {
		return err
	}
	return a.serverStatus(ctx, server)
}

func (a *app) stopServer(ctx context.Context, server daemonctl.Server) error {
	if err := server.Stop(ctx); err != nil {
		return err
	}
	a.Say("The daemon is stopped.")
	if open, _ := server.Home.OpenRuns(); len(open) > 0 {
		a.Say("%s will go on when it next starts.", text.Count(len(open), "open run"))
	}
	return nil
}

func (a *app) serverStatus(_ context.Context, server daemonctl.Server) error {
	info, running := server.Running()
	if !running {
		info = daemonctl.Info{}
	}
	switch {
	case a.json:
		return printJSON(a, struct {
			Running bool `json:"running"`
			daemonctl.Info
		}{running, info})
	case !running:
		a.Print("The daemon is not running. Any command that needs it starts it.")
		return nil
	}
	rows := [][]string{
		{"daemon", "running, version " + info.Version},
		{"pid", strconv.Itoa(info.PID)},
		{"address", info.Address},
		{"namespace", info.Namespace},
	}
	if info.UIURL != "" {
		rows = append(rows, []string{"web UI", info.UIURL})
	}
	return a.printTable(append(rows, []string{"log", server.Path(daemonctl.LogFile)}))
}

func (a *app) serverEnv(ctx context.Context, server daemonctl.Server) error {
	info, err := server.Ensure(ctx)
	if err != nil {
		return err
	}
	export := func(name, value string) { a.Print("export %s=%s", name, shellquote.Join(value)) }
	export("TEMPORAL_ADDRESS", info.Address)
	export("TEMPORAL_NAMESPACE", info.Namespace)
	if server.External() {
		return nil
	}
	token, err := store.Secret(ctx, server.Path(daemonctl.TokenFile))
	if err != nil {
		return err
	}
	export("TEMPORAL_API_KEY", token)
	export("TEMPORAL_TLS", "false")
	return nil
}

// installService names the home's own copy of synod, which stays in place and follows each upgrade.
func (a *app) installService(ctx context.Context, server daemonctl.Server) error {
	if _, err := server.Ensure(ctx); err != nil {
		return err
	}
	service := daemonctl.NewService(runtime.GOOS, server.Home, server.Path(daemonctl.BinaryFile), a.Shell)
	if err := service.Install(ctx); err != nil {
		return err
	}
	a.Say("Installed %s. Open runs now go on by themselves once you have logged in.", service.File)
	return nil
}

func (a *app) uninstallService(ctx context.Context, server daemonctl.Server) error {
	if err := daemonctl.NewService(runtime.GOOS, server.Home, "", a.Shell).Uninstall(ctx); err != nil {
		return err
	}
	a.Say("The service is removed.")
	return nil
}
