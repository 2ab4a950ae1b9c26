package daemon

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"time"

	prom "github.com/prometheus/client_golang/prometheus"
	"github.com/uber-go/tally/v4"
	"github.com/uber-go/tally/v4/prometheus"
	"go.temporal.io/sdk/client"
	sdktally "go.temporal.io/sdk/contrib/tally"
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

// Serve works until drain ends, then until nothing is under way or ctx ends. Agents outlive it, and are taken up again by its next start.
func (m Member) Serve(ctx, drain context.Context) error {
	if err := claim(ctx, m.Server); err != nil {
		return fault.Usage("this home has a worker of the pool %s already", m.Server.Pool).Next("give each worker a %s of its own", store.HomeVariable)
	}
	executable, errInstall := m.Server.Install()
	build, errBuild := daemonctl.Build(executable)
	own, errQueue := m.Server.Home.TaskQueue(ctx)
	metrics, errMetrics := m.serveMetrics(ctx)
	if err := cmp.Or(errInstall, errBuild, errQueue, errMetrics); err != nil {
		return err
	}
	sdkworker.SetBinaryChecksum(build)
	var info daemonctl.Info
	temporal, err := m.Server.Dial(ctx, &info, func(options *client.Options) { logged(options); options.MetricsHandler = metrics })
	if err != nil {
		return err
	}
	defer temporal.Close()

	m.Host.Queue = m.Server.PoolQueue() + "@" + own
	k := sweeper{m.Server, m.Server.PoolQueue(), temporal, &activities.Activities{Home: m.Host.Home, Executable: executable, Pool: m.Host}, new(sweepCache)}
	failed := make(chan error, 2)
	for _, queue := range []string{k.queue, m.Host.Queue} {
		options := worker.Options()
		options.DisableWorkflowWorker, options.WorkerStopTimeout = queue != k.queue, time.Second
		options.OnFatalError = func(err error) { failed <- err }
		w := sdkworker.New(temporal, queue, options)
		if k.activities.Register(w); queue == k.queue {
			worker.RegisterWorkflows(w)
		}
		if err := w.Start(); err != nil {
			return err
		}
		defer w.Stop()
	}
	slog.Info("ready", "pool", m.Server.Pool, "host", m.Host.Name, "capacity", m.Host.Capacity,
		"providers", strings.Join(m.Host.Machine.Installed(), ","), "address", info.Address, "namespace", info.Namespace)
	if err := m.keep(drain, k, failed); err != nil {
		return err
	}
	m.drain(ctx, k.activities)
	return nil
}

func (m Member) keep(ctx context.Context, k sweeper, failed <-chan error) error {
	var trimmed time.Time
	for ticker := time.NewTicker(sweepEvery); ; {
		select {
		case <-ctx.Done():
			return nil
		case err := <-failed:
			return err
		case <-ticker.C:
		}
		if open := k.openRuns(); len(open) > 0 {
			k.sweep(ctx, open)
		}
		if err := m.Host.Forget(); err != nil {
			slog.Warn("cannot clean up after closed runs", "error", err)
		}
		if time.Since(trimmed) > trimEvery {
			trimmed = time.Now()
			k.trimPool(ctx)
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

func (m Member) serveMetrics(ctx context.Context) (client.MetricsHandler, error) {
	if m.Metrics == "" {
		return nil, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", m.Metrics)
	if err != nil {
		return nil, fault.Usage("--metrics: %w", err).Next("give a free address, such as 127.0.0.1:9090")
	}
	reporter := prometheus.NewReporter(prometheus.Options{
		Registerer: prom.NewRegistry(), DefaultTimerType: prometheus.HistogramTimerType,
		OnRegisterError: func(err error) { slog.Debug("a metric is left out", "error", err) },
	})
	scope, _ := tally.NewRootScope(tally.ScopeOptions{
		CachedReporter: reporter, Separator: prometheus.DefaultSeparator, SanitizeOptions: &sdktally.PrometheusSanitizeOptions,
	}, time.Second)
	go func() {
		_ = (&http.Server{Handler: reporter.HTTPHandler(), ReadHeaderTimeout: 10 * time.Second}).Serve(listener)
	}()
	return sdktally.NewMetricsHandler(sdktally.NewPrometheusNamingScope(scope)), nil
}
