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
	"slices"
	"time"

	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	sdkworker "go.temporal.io/sdk/worker"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/worker"
)

const (
	// lockPatience outlasts a command that is only looking at the lock.
	lockPatience = 2 * time.Second
	dialTimeout  = 10 * time.Second
)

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
	temporal, err := dial(ctx, server, &info)
	if err != nil {
		return err
	}
	defer temporal.Close()

	k := keeper{server, info.TaskQueue, temporal, &activities.Activities{Home: server.Home, Executable: server.Path(daemonctl.BinaryFile)}}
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

func dial(ctx context.Context, server daemonctl.Server, info *daemonctl.Info) (client.Client, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	options, err := server.Options(ctx, info.Address)
	if err != nil {
		return nil, err
	}
	options.Logger = log.NewStructuredLogger(slog.Default())
	info.Address, info.Namespace = options.HostPort, options.Namespace
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fault.New("cannot reach Temporal at %s: %w", options.HostPort, err).
			Next(`start the cluster, check TEMPORAL_ADDRESS, or set temporal = "embedded"`)
	}
	// Adding search attributes to somebody's cluster is their decision; without them only the UI's filters are lost.
	attributes, err := temporal.OperatorService().ListSearchAttributes(ctx, &operatorservice.ListSearchAttributesRequest{Namespace: options.Namespace})
	if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); missing {
		temporal.Close()
		return nil, fault.New("%s has no namespace %q", options.HostPort, options.Namespace).Next("create it, or set TEMPORAL_NAMESPACE")
	}
	info.Indexed = !slices.ContainsFunc(run.Attributes, func(name string) bool { return attributes.GetCustomAttributes()[name] == 0 })
	return temporal, nil
}
