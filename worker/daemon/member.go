package daemon

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"go.temporal.io/sdk/client"
	sdkworker "go.temporal.io/sdk/worker"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/pool/hosting"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/worker"
)

// Member is a worker of a pool, which runs in the foreground.
type Member struct {
	Server daemonctl.Server
	Host   *hosting.Host
	// Metrics is the address on which Prometheus finds the SDK's metrics, if any.
	Metrics string
}

// Serve works until drain ends, then until nothing is under way or ctx ends.
// Agents outlive it, and are taken up again by its next start.
func (m Member) Serve(ctx, drain context.Context) error {
	if err := claim(ctx, m.Server); err != nil {
		return fault.Usage("this home has a worker of the pool %s already", m.Server.Pool).
			Next("give each worker a %s of its own", store.HomeVariable)
	}
	executable, err := m.Server.Install()
	if err != nil {
		return err
	}
	build, err := daemonctl.Build(executable)
	if err != nil {
		return err
	}
	own, err := m.Server.Home.TaskQueue(ctx)
	if err != nil {
		return err
	}
	metrics, err := m.serveMetrics(ctx)
	if err != nil {
		return err
	}
	sdkworker.SetBinaryChecksum(build)
	var info daemonctl.Info
	temporal, err := m.Server.Dial(ctx, &info, func(options *client.Options) {
		logged(options)
		options.MetricsHandler = metrics
	})
	if err != nil {
		return err
	}
	defer temporal.Close()

	m.Host.Queue = m.Server.PoolQueue() + "@" + own
	s := &sweeper{
		server:     m.Server,
		queue:      m.Server.PoolQueue(),
		temporal:   temporal,
		activities: &activities.Activities{Home: m.Host.Home, Executable: executable, Pool: m.Host},
	}
	failed := make(chan error, 2)
	for _, queue := range []string{s.queue, m.Host.Queue} {
		options := worker.Options()
		options.DisableWorkflowWorker = queue != s.queue
		options.WorkerStopTimeout = time.Second
		options.OnFatalError = func(err error) { failed <- err }
		w := sdkworker.New(temporal, queue, options)
		s.activities.Register(w)
		if queue == s.queue {
			worker.RegisterWorkflows(w)
		}
		if err := w.Start(); err != nil {
			return err
		}
		defer w.Stop()
	}
	slog.Info("ready", "pool", m.Server.Pool, "host", m.Host.Name, "capacity", m.Host.Capacity,
		"providers", strings.Join(m.Host.Machine.Installed(), ","), "address", info.Address, "namespace", info.Namespace)
	if err := m.maintain(drain, s, failed); err != nil {
		return err
	}
	m.drain(ctx, s.activities)
	return nil
}

// maintain sweeps and cleans up until ctx ends or a worker fails.
func (m Member) maintain(ctx context.Context, s *sweeper, failed <-chan error) error {
	var trimmed time.Time
	ticker := time.NewTicker(sweepEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-failed:
			return err
		case <-ticker.C:
		}
		if open := s.openRuns(); len(open) > 0 {
			s.sweep(ctx, open)
		}
		if err := m.Host.Forget(); err != nil {
			slog.Warn("cannot clean up after closed runs", "error", err)
		}
		if time.Since(trimmed) > trimEvery {
			trimmed = time.Now()
			s.trimCheckouts(ctx)
		}
	}
}

// drain waits for a pause that is longer than the one between two steps of a call.
func (m Member) drain(ctx context.Context, a *activities.Activities) {
	const quiet, lookEvery = 3 * time.Second, 20 * time.Millisecond
	slog.Info("draining: what is under way finishes, and then its runs move; a second signal stops at once")
	m.Host.Drain()
	for busy := time.Now(); time.Since(busy) < quiet; time.Sleep(lookEvery) {
		if ctx.Err() != nil {
			return
		}
		if a.Working() {
			busy = time.Now()
		}
	}
	m.Host.Leave()
	_ = m.Host.Forget() // its next start tries again
	slog.Info("drained")
}
