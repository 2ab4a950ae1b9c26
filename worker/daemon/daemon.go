// Package daemon is synod's background process: a worker, and unless the cluster is external,
// the Temporal server and its Web UI. Only this package imports those, as they are slow to link.
//
// It serves the synod binary and is no supported API.
package daemon

import (
	"context"
	"errors"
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

// lockPatience outlasts a command that is only looking at the lock.
const lockPatience = 2 * time.Second

// Run serves until ctx ends, or until nobody has needed the daemon for long.
func Run(ctx context.Context, stateDir, name, configFile string) error {
	server := daemonctl.Server{Home: store.Home{Dir: stateDir, ConfigFile: configFile}, Name: name}
	if err := claim(ctx, server); err != nil {
		return err
	}
	info, err := describe(ctx, server)
	if err != nil {
		return err
	}
	sdkworker.SetBinaryChecksum(info.Build) // or the SDK reads the whole binary, which is half of a start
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

	k := sweeper{server, info.TaskQueue, temporal, &activities.Activities{Home: server.Home, Executable: server.Path(daemonctl.BinaryFile)}, new(sweepCache)}
	k.reclaim(ctx, info.Namespace)
	w := sdkworker.New(temporal, info.TaskQueue, worker.Options())
	worker.RegisterWorkflows(w)
	k.activities.Register(w)
	if err := w.Start(); err != nil {
		return err
	}
	defer w.Stop()
	if err := store.WriteJSON(server.Path(daemonctl.InfoFile), info); err != nil {
		return err
	}
	slog.Info("ready", "pid", info.PID, "address", info.Address, "version", info.Version)
	k.watch(ctx)
	return nil
}

// held keeps the daemon's locks from the garbage collector: they must end with the process, not before.
var held []func()

// claim takes the lock that Temporal does not: nothing else stops a second server on one file.
func claim(ctx context.Context, server daemonctl.Server) error {
	ctx, cancel := context.WithTimeout(ctx, lockPatience)
	defer cancel()
	unlock, err := store.Lock(ctx, server.Path(daemonctl.LockFile))
	if err != nil {
		return fmt.Errorf("another daemon is running: %w", err)
	}
	held = append(held, unlock)
	return store.Remove(server.Path(daemonctl.InfoFile))
}

func describe(ctx context.Context, server daemonctl.Server) (daemonctl.Info, error) {
	build, errBuild := daemonctl.Build(server.Path(daemonctl.BinaryFile))
	queue, errQueue := server.Home.TaskQueue(ctx)
	return daemonctl.Info{PID: os.Getpid(), TaskQueue: queue, Build: build, Version: daemonctl.Version()}, errors.Join(errBuild, errQueue)
}

func logged(options *client.Options) { options.Logger = log.NewStructuredLogger(slog.Default()) }
