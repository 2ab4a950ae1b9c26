package cli

import (
	"context"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/pool/hosting"
)

// Daemon is the part of synod that links the Temporal server. Package main hands it in, so that this package
// and its tests build without the server.
type Daemon struct {
	// Run is the daemon of one home, and returns when ctx ends or the daemon has been idle for long.
	Run func(ctx context.Context, stateDir, name, configFile string) error
	// ServePool takes a pool's runs until drain ends, and then finishes them unless ctx ends too.
	ServePool func(ctx, drain context.Context, worker PoolWorker) error
}

// PoolWorker is what `synod worker` was asked to be.
type PoolWorker struct {
	Server daemonctl.Server
	Host   *hosting.Host
	// Metrics is the address on which Prometheus finds the SDK's metrics, if any.
	Metrics string
}
