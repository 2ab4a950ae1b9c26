package daemon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"go.temporal.io/server/common/authorization"
	"go.temporal.io/server/common/cluster"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/dynamicconfig"
	"go.temporal.io/server/common/log"
	"go.temporal.io/server/common/membership/static"
	"go.temporal.io/server/common/metrics"
	"go.temporal.io/server/common/primitives"
	"go.temporal.io/server/temporal"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/store"
)

const (
	loopback       = "127.0.0.1"
	clusterName    = "active"
	storeName      = "sqlite"
	visibilityName = "visibility"
)

// startEmbedded brings up the Temporal server and its Web UI, and puts their addresses into info.
func startEmbedded(ctx context.Context, server daemonctl.Server, info *daemonctl.Info) (stop func(), err error) {
	token, err := store.Secret(ctx, server.Path(daemonctl.TokenFile))
	if err != nil {
		return nil, err
	}
	uiToken, err := store.Secret(ctx, server.Path(daemonctl.UITokenFile))
	if err != nil {
		return nil, err
	}
	database, err := openDatabase(ctx, server)
	if err != nil {
		return nil, err
	}
	embedded := Temporal{
		Store:      database,
		Visibility: database,
		PortsFile:  server.Path(daemonctl.PortsFile),
		Token:      token,
		Settings:   tuning(),
		onFatal: func(cause error) {
			reportFailure(server, cause)
			os.Exit(1)
		},
	}
	info.Address, stop, err = embedded.Start(ctx)
	if err != nil {
		return nil, err
	}
	info.UIURL, err = startUI(ctx, embedded.ports, token, uiToken)
	return stop, err
}

// Temporal is a whole server in this process, on loopback.
type Temporal struct {
	Store, Visibility *config.SQL
	PortsFile, Token  string
	Settings          dynamicconfig.StaticClient
	// TLS is for the frontend, which otherwise has none.
	TLS *tls.Config

	ports ports
	// onFatal, if set, ends the process in Temporal's place when Temporal logs a fatal error.
	onFatal fatalHook
}

// Start returns the frontend's address once it is up.
func (t *Temporal) Start(ctx context.Context) (frontend string, stop func(), err error) {
	internode, err := newInternodeTLS()
	if err != nil {
		return "", nil, err
	}
	internode.frontend = t.TLS
	t.ports, err = choosePorts(ctx, t.PortsFile)
	if err != nil {
		return "", nil, err
	}
	services := map[primitives.ServiceName]int{
		primitives.FrontendService:         t.ports.Frontend,
		primitives.InternalFrontendService: t.ports.InternalFrontend,
		primitives.HistoryService:          t.ports.History,
		primitives.MatchingService:         t.ports.Matching,
		primitives.WorkerService:           t.ports.Worker,
	}
	cfg := t.config()
	hosts := map[primitives.ServiceName]static.Hosts{}
	var names []string
	for name, port := range services {
		names = append(names, string(name))
		hosts[name] = static.SingleLocalHost(address(port))
		cfg.Services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: port, BindOnIP: loopback}}
	}
	server, err := temporal.NewServer(
		temporal.WithConfig(cfg), temporal.ForServices(names), temporal.WithStaticHosts(hosts),
		temporal.WithDynamicConfigClient(t.Settings),
		temporal.WithLogger(t.logger()),
		temporal.WithCustomMetricsHandler(metrics.NoopMetricsHandler),
		temporal.WithAuthorizer(authorization.NewDefaultAuthorizer()),
		temporal.WithClaimMapper(func(*config.Config) authorization.ClaimMapper { return bearer(t.Token) }),
		temporal.WithTLSConfigFactory(internode),
	)
	if err == nil {
		err = server.Start()
	}
	if err != nil {
		return "", nil, fmt.Errorf("start Temporal: %w", err)
	}
	return address(t.ports.Frontend), func() {
		if err := server.Stop(); err != nil {
			slog.Warn("Temporal did not stop cleanly", "error", err)
		}
	}, nil
}

func (t *Temporal) logger() log.Logger {
	logger := log.BuildZapLogger(log.Config{Level: "error"})
	if t.onFatal != nil {
		logger = logger.WithOptions(zap.WithFatalHook(t.onFatal))
	}
	return log.NewZapLogger(logger)
}

// fatalHook turns a fatal log entry back into an error. Temporal returns none for a port that it cannot bind:
// it logs the error and exits.
type fatalHook func(error)

// OnWrite implements zapcore.CheckWriteHook.
func (hook fatalHook) OnWrite(entry *zapcore.CheckedEntry, fields []zapcore.Field) {
	for _, field := range fields {
		if cause, ok := field.Interface.(error); ok {
			hook(fmt.Errorf("%s: %w", entry.Message, cause))
			return
		}
	}
	hook(errors.New(entry.Message))
}

func (t *Temporal) config() *config.Config {
	return &config.Config{
		Global: config.Global{
			Membership: config.Membership{BroadcastAddress: loopback, MaxJoinDuration: 30 * time.Second},
		},
		Persistence: config.Persistence{
			DefaultStore: storeName, VisibilityStore: visibilityName, NumHistoryShards: 1,
			DataStores: map[string]config.DataStore{storeName: {SQL: t.Store}, visibilityName: {SQL: t.Visibility}},
		},
		ClusterMetadata: &cluster.Config{
			FailoverVersionIncrement: 10, MasterClusterName: clusterName, CurrentClusterName: clusterName,
			ClusterInformation: map[string]cluster.ClusterInformation{
				clusterName: {Enabled: true, InitialFailoverVersion: 1, RPCAddress: address(t.ports.Frontend)},
			},
		},
		DCRedirectionPolicy: config.DCRedirectionPolicy{Policy: "noop"},
		Services:            map[string]config.Service{},
	}
}

// tuning leaves the size limits alone, so that what runs here also runs on a team's cluster.
func tuning() dynamicconfig.StaticClient {
	const pollRate = 1000 // the default of 20 adds about 25 ms to every activity
	return dynamicconfig.StaticClient{
		dynamicconfig.EnableServerVersionCheck.Key():                     false, // it would report to the vendor
		dynamicconfig.TransferProcessorMaxPollRPS.Key():                  pollRate,
		dynamicconfig.TimerProcessorMaxPollRPS.Key():                     pollRate,
		dynamicconfig.VisibilityProcessorMaxPollRPS.Key():                pollRate,
		dynamicconfig.EnableActivityEagerExecution.Key():                 true, // spares a trip through matching
		dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():           1,
		dynamicconfig.MatchingNumTaskqueueWritePartitions.Key():          1,
		dynamicconfig.ForceSearchAttributesCacheRefreshOnRead.Key():      true,
		dynamicconfig.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): 100,
	}
}
