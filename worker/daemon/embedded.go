package daemon

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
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

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/store"
)

const (
	loopback       = "127.0.0.1"
	clusterName    = "active"
	storeName      = "sqlite"
	visibilityName = "visibility"
)

// ports are kept from start to start, so that bookmarks and `synod server env` stay good.
type ports struct {
	Frontend         int `json:"frontend"`
	InternalFrontend int `json:"internalFrontend"`
	History          int `json:"history"`
	Matching         int `json:"matching"`
	Worker           int `json:"worker"`
	UIBackend        int `json:"uiBackend"`
	UI               int `json:"ui"`
}

func address(port int) string { return net.JoinHostPort(loopback, strconv.Itoa(port)) }

// choosePorts replaces each kept port that is no longer free.
func choosePorts(ctx context.Context, path string) (ports, error) {
	p, _ := store.ReadJSON[ports](path) // with none kept, all are new
	for _, port := range []*int{&p.Frontend, &p.UI, &p.InternalFrontend, &p.History, &p.Matching, &p.Worker, &p.UIBackend} {
		var network net.ListenConfig
		listener, err := network.Listen(ctx, "tcp", address(*port))
		if err != nil {
			listener, err = network.Listen(ctx, "tcp", address(0))
		}
		if err != nil {
			return p, err
		}
		defer listener.Close()
		if bound, ok := listener.Addr().(*net.TCPAddr); ok {
			*port = bound.Port
		}
	}
	return p, store.WriteJSON(path, p)
}

// startEmbedded brings up the Temporal server and its Web UI, and puts their addresses into info.
func startEmbedded(ctx context.Context, home daemonctl.Server, info *daemonctl.Info) (stop func(), err error) {
	token, errToken := store.Secret(ctx, home.Path(daemonctl.TokenFile))
	uiToken, errUIToken := store.Secret(ctx, home.Path(daemonctl.UITokenFile))
	database, errDatabase := openDatabase(ctx, home)
	if err := errors.Join(errToken, errUIToken, errDatabase); err != nil {
		return nil, err
	}
	server := Temporal{Store: database, Visibility: database, PortsFile: home.Path(daemonctl.PortsFile), Token: token, Settings: tuning()}
	if info.Address, stop, err = server.Start(ctx); err != nil {
		return nil, err
	}
	info.UIURL, err = startUI(ctx, server.ports, token, uiToken)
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
}

// Start returns the frontend's address once it is up.
func (t *Temporal) Start(ctx context.Context) (frontend string, stop func(), err error) {
	internode, errTLS := newInternodeTLS()
	p, errPorts := choosePorts(ctx, t.PortsFile)
	if err := errors.Join(errTLS, errPorts); err != nil {
		return "", nil, err
	}
	t.ports, internode.frontend = p, t.TLS
	services := map[primitives.ServiceName]int{
		primitives.FrontendService: p.Frontend, primitives.InternalFrontendService: p.InternalFrontend,
		primitives.HistoryService: p.History, primitives.MatchingService: p.Matching, primitives.WorkerService: p.Worker,
	}
	cfg, hosts := t.config(), map[primitives.ServiceName]static.Hosts{}
	var names []string
	for name, port := range services {
		names, hosts[name] = append(names, string(name)), static.SingleLocalHost(address(port))
		cfg.Services[string(name)] = config.Service{RPC: config.RPC{GRPCPort: port, BindOnIP: loopback}}
	}
	server, err := temporal.NewServer(
		temporal.WithConfig(cfg), temporal.ForServices(names), temporal.WithStaticHosts(hosts),
		temporal.WithDynamicConfigClient(t.Settings),
		temporal.WithLogger(log.NewZapLogger(log.BuildZapLogger(log.Config{Level: "error"}))),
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
	return address(p.Frontend), func() {
		if err := server.Stop(); err != nil {
			slog.Warn("Temporal did not stop cleanly", "error", err)
		}
	}, nil
}

func (t *Temporal) config() *config.Config {
	return &config.Config{
		Global: config.Global{Membership: config.Membership{BroadcastAddress: loopback, MaxJoinDuration: 30 * time.Second}},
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
		dynamicconfig.EnableActivityEagerExecution.Key():                 true, // spares each activity a trip through matching
		dynamicconfig.MatchingNumTaskqueueReadPartitions.Key():           1,
		dynamicconfig.MatchingNumTaskqueueWritePartitions.Key():          1,
		dynamicconfig.ForceSearchAttributesCacheRefreshOnRead.Key():      true,
		dynamicconfig.FrontendMaxNamespaceVisibilityRPSPerInstance.Key(): 100,
	}
}
