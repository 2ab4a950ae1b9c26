// Synod puts coding agents from several vendors on one task, has them check each other,
// and believes only what it verifies itself.
package main

import (
	"context"
	"os"

	"github.com/synod/synod/internal/cli"
	_ "github.com/synod/synod/internal/early" // runs the supervisor
	"github.com/synod/synod/internal/early/collector"
	"github.com/synod/synod/worker/daemon"
)

func main() {
	collector.Start()
	os.Exit(cli.Main(cli.Daemon{Run: daemon.Run, ServePool: servePool}, os.Args[1:]))
}

func servePool(ctx, drain context.Context, worker cli.PoolWorker) error {
	return daemon.Member(worker).Serve(ctx, drain)
}
