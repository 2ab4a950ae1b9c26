package daemon

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	prom "github.com/prometheus/client_golang/prometheus"
	"github.com/uber-go/tally/v4"
	"github.com/uber-go/tally/v4/prometheus"
	"go.temporal.io/sdk/client"
	sdktally "go.temporal.io/sdk/contrib/tally"

	"github.com/synod/synod/internal/fault"
)

// serveMetrics returns a nil handler if no address is set.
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
		CachedReporter:  reporter,
		Separator:       prometheus.DefaultSeparator,
		SanitizeOptions: &sdktally.PrometheusSanitizeOptions,
	}, time.Second)
	go func() {
		_ = (&http.Server{Handler: reporter.HTTPHandler(), ReadHeaderTimeout: 10 * time.Second}).Serve(listener)
	}()
	return sdktally.NewMetricsHandler(sdktally.NewPrometheusNamingScope(scope)), nil
}
