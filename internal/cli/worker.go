package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/pool/hosting"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

func newWorkerCommand(a *app) *cobra.Command {
	member := PoolWorker{Host: &hosting.Host{}}
	var name string
	cmd := &cobra.Command{
		Use:   "worker --pool NAME",
		Short: "Carry out a team's runs on this machine, with its providers and credentials",
		Long: "Carry out the runs of a pool, on the cluster that the TEMPORAL_* settings name\n" +
			"and the storage at " + store.SharedVariable + ".\n" +
			"After an interrupt or TERM it finishes its runs and takes no more. A second one stops it at once.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.work(cmd.Context(), member, name) },
	}
	hostname, _ := os.Hostname()
	cmd.Flags().StringVar(&name, "pool", "", "the pool's `NAME`")
	cmd.Flags().IntVar(&member.Host.Capacity, "capacity", 4, "work on at most `N` runs at once")
	cmd.Flags().StringVar(&member.Host.Name, "name", hostname, "the `NAME` by which reports call this host")
	cmd.Flags().StringVar(&member.Metrics, "metrics", "", "serve the SDK's metrics for Prometheus on `ADDRESS`")
	return cmd
}

func (a *app) work(ctx context.Context, member PoolWorker, name string) error {
	home, cfg, err := a.Settings(config.Project{})
	if err != nil {
		return err
	}
	if err := intake.CheckPool(home, name); err != nil {
		return err
	}
	if member.Host.Capacity < 1 {
		return fault.Usage("with --capacity %d it would take no run", member.Host.Capacity).Next("give 1 or more")
	}
	home.Hosting = true
	member.Host.Home = home
	member.Host.Machine = intake.Machine{Config: cfg, ConfigFile: home.ConfigFile, Shell: proc.ForAgents(a.Shell, "")}
	member.Server, err = daemonctl.Pooled(home, name)
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	working, drain := context.WithCancel(ctx)
	go func() {
		<-signals
		drain()
		<-signals
		stop()
	}()
	return a.daemon.ServePool(ctx, working, member)
}
