// Package daemon is synod's background process: a worker, and unless the cluster is external,
// the Temporal server and its Web UI. Only this package imports those, as they are slow to link.
//
// It serves the synod binary and is no supported API.
package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	sdkworker "go.temporal.io/sdk/worker"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/worker"
)

// lockTimeout outlasts a command that is only testing the lock.
const lockTimeout = 2 * time.Second

// Run serves until ctx ends, or until nobody has needed the daemon for long.
// If it cannot start, it also leaves the reason for the command that spawned it.
func Run(ctx context.Context, stateDir, name, configFile string) error {
	server := daemonctl.Server{Home: store.Home{Dir: stateDir, ConfigFile: configFile}, Name: name}
	err := serve(ctx, server)
	if err != nil {
		reportFailure(server, err)
	}
	return err
}

func reportFailure(server daemonctl.Server, cause error) {
	if err := server.ReportFailure(cause); err != nil {
		slog.Warn("cannot record why the daemon failed", "error", err)
	}
}

// serve returns an error only before the daemon is ready.
func serve(ctx context.Context, server daemonctl.Server) error {
	if err := claim(ctx, server); err != nil {
		return err
	}
	info, err := describe(ctx, server)
	if err != nil {
		return err
	}
	sdkworker.SetBinaryChecksum(info.Build) // or the SDK reads the whole binary, which doubles the time to start
	if !server.External() {
		stop, err := startEmbedded(ctx, server, &info)
		if err != nil {
			return err
		}
		defer stop()
	}
	temporal, err := server.Dial(ctx, &info, logged)
	if err != nil {
		return err
	}
	defer temporal.Close()

	s := &sweeper{
		server:     server,
		queue:      info.TaskQueue,
		temporal:   temporal,
		activities: &activities.Activities{Home: server.Home, Executable: server.Path(daemonctl.BinaryFile)},
	}
	s.reclaim(ctx, info.Namespace)
	w := sdkworker.New(temporal, info.TaskQueue, worker.Options())
	worker.RegisterWorkflows(w)
	s.activities.Register(w)
	if err := w.Start(); err != nil {
		return err
	}
	defer w.Stop()
	if err := store.WriteJSON(server.Path(daemonctl.InfoFile), info); err != nil {
		return err
	}
	slog.Info("ready", "pid", info.PID, "address", info.Address, "version", info.Version)
	s.watch(ctx)
	return nil
}

// held keeps the daemon's locks from the garbage collector: they must end with the process, not before.
var held []func()

// claim takes the daemon's lock. Temporal has none, so nothing else keeps a second server off the database.
func claim(ctx context.Context, server daemonctl.Server) error {
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	unlock, err := store.Lock(ctx, server.Path(daemonctl.LockFile))
	if err != nil {
		return fmt.Errorf("another daemon is running: %w", err)
	}
	held = append(held, unlock)
	return store.Remove(server.Path(daemonctl.InfoFile))
}

func describe(ctx context.Context, server daemonctl.Server) (daemonctl.Info, error) {
	build, err := daemonctl.Build(server.Path(daemonctl.BinaryFile))
	if err != nil {
		return daemonctl.Info{}, err
	}
	queue, err := server.Home.TaskQueue(ctx)
	if err != nil {
		return daemonctl.Info{}, err
	}
	return daemonctl.Info{PID: os.Getpid(), TaskQueue: queue, Build: build, Version: daemonctl.Version()}, nil
}

func logged(options *client.Options) { options.Logger = log.NewStructuredLogger(slog.Default()) }
