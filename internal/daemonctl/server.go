// Package daemonctl finds, starts, stops and dials the daemon that runs a home's workflows.
package daemonctl

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// DaemonCommand is the hidden subcommand that runs a daemon.
const DaemonCommand = "__daemon"

// Namespace is the embedded server's only namespace.
const Namespace = "synod"

// The files of a daemon's folder.
const (
	// LockFile is held for as long as the daemon lives.
	LockFile = "daemon.lock"
	// InfoFile is written once it is ready.
	InfoFile    = "daemon.json"
	LogFile     = "daemon.log"
	TokenFile   = "token"
	UITokenFile = "ui-token"
	PortsFile   = "ports.json"
	// BinaryFile is the copy of synod from which the daemon and its supervisors run.
	BinaryFile = "synod"
	// UsedFile is touched by every command that needs the daemon.
	UsedFile      = "used"
	startLockFile = "start.lock"
	// stoppedFile says that the user has stopped the daemon, and nothing has needed it since.
	stoppedFile = "stopped"
)

// Server is one daemon of a home: the embedded server, or the worker for one external cluster.
type Server struct {
	Home store.Home
	Name string
	// Pool is set if there is no daemon, since that pool's workers do its job.
	Pool string
	// Executable is the synod binary from which the daemon is started. Empty means this process.
	Executable string
}

// Info is what a ready daemon says of itself.
type Info struct {
	PID       int    `json:"pid"`
	Address   string `json:"address"`
	Namespace string `json:"namespace"`
	UIURL     string `json:"uiURL"`
	TaskQueue string `json:"taskQueue"`
	// Indexed says that the namespace has synod's search attributes.
	Indexed bool   `json:"indexed"`
	Build   string `json:"build"`
	Version string `json:"version"`
}

// Embedded is the home's own server.
func Embedded(home store.Home) Server { return Server{Home: home, Name: config.TemporalEmbedded} }

// Configured is the server that the settings choose.
func Configured(home store.Home, cfg config.Config) (Server, error) {
	if cfg.Temporal.Value != config.TemporalExternal {
		return Embedded(home), nil
	}
	options, err := externalOptions()
	return Server{Home: home, Name: externalName(options)}, err
}

func externalOptions() (client.Options, error) {
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return options, fault.Usage("the Temporal settings are wrong: %w", err).Next("check the TEMPORAL_* variables and temporal.toml")
	}
	options.HostPort, options.Namespace = cmp.Or(options.HostPort, client.DefaultHostPort), cmp.Or(options.Namespace, client.DefaultNamespace)
	return options, nil
}

func externalName(options client.Options) string {
	return config.TemporalExternal + "-" + run.ShortDigest(options.HostPort, options.Namespace)
}

// External reports whether the daemon is only a worker.
func (s Server) External() bool { return strings.HasPrefix(s.Name, config.TemporalExternal) }

// Path joins names onto the daemon's folder.
func (s Server) Path(name string) string { return s.Home.Path("server", s.Owner(), name) }

// Running returns the daemon's Info if it is ready. Its lock tells, since a pid may have been given out again.
func (s Server) Running() (Info, bool) {
	if s.Pool != "" {
		return Info{}, true
	}
	info, err := store.ReadJSON[Info](s.Path(InfoFile))
	return info, err == nil && store.Held(s.Path(LockFile))
}

// Options say how to reach the server. address is that of the embedded one.
func (s Server) Options(ctx context.Context, address string) (client.Options, error) {
	quiet := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	if s.External() {
		options, err := externalOptions()
		if options.Logger = quiet; err == nil && externalName(options) != s.Name {
			err = fault.Usage("the run is on another cluster or namespace than %s, %s", options.HostPort, options.Namespace).
				Next("set TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE as they were when it started")
		}
		return options, err
	}
	token, err := store.Secret(ctx, s.Path(TokenFile))
	return client.Options{
		HostPort: address, Namespace: Namespace, Logger: quiet,
		Credentials: client.NewAPIKeyStaticCredentials(token), ConnectionOptions: client.ConnectionOptions{TLSDisabled: true},
	}, err
}

// Connect starts the daemon if need be, and dials its server.
func (s Server) Connect(ctx context.Context) (client.Client, Info, error) {
	if s.Pool != "" {
		info := Info{TaskQueue: s.PoolQueue()}
		temporal, err := s.Dial(ctx, &info, nil)
		return temporal, info, err
	}
	if _, err := s.Options(ctx, ""); err != nil {
		return nil, Info{}, err
	}
	for tries := 1; ; tries++ {
		info, errStart := s.Ensure(ctx)
		options, errOptions := s.Options(ctx, info.Address)
		if err := cmp.Or(errStart, errOptions); err != nil {
			return nil, info, err
		}
		temporal, err := client.DialContext(ctx, options)
		if err == nil {
			return temporal, info, nil
		}
		if tries == startTries || ctx.Err() != nil { // until then, the daemon may just have died
			return nil, info, fault.New("cannot reach Temporal at %s: %s", options.HostPort, Cause(err)).Next("see %s", s.Path(LogFile))
		}
	}
}

// Dial connects to the server at info's address or, for a cluster, the settings', and completes info. adjust may be nil.
func (s Server) Dial(ctx context.Context, info *Info, adjust func(*client.Options)) (client.Client, error) {
	const dialTimeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	options, err := s.Options(ctx, info.Address)
	if err != nil {
		return nil, err
	}
	if adjust != nil {
		adjust(&options)
	}
	info.Address, info.Namespace = options.HostPort, options.Namespace
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fault.New("cannot reach Temporal at %s: %s", options.HostPort, Cause(err)).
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
