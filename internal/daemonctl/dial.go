package daemonctl

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"go.temporal.io/api/operatorservice/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// Options say how to reach the server. address is that of the embedded one.
func (s Server) Options(ctx context.Context, address string) (client.Options, error) {
	quiet := log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	if !s.External() {
		token, err := store.Secret(ctx, s.Path(TokenFile))
		return client.Options{
			HostPort:          address,
			Namespace:         Namespace,
			Logger:            quiet,
			Credentials:       client.NewAPIKeyStaticCredentials(token),
			ConnectionOptions: client.ConnectionOptions{TLSDisabled: true},
		}, err
	}
	options, err := externalOptions()
	if err != nil {
		return options, err
	}
	options.Logger = quiet
	if externalName(options) != s.Name {
		const format = "the run is on another cluster or namespace than %s, %s"
		return options, fault.Usage(format, options.HostPort, options.Namespace).
			Next("set TEMPORAL_ADDRESS and TEMPORAL_NAMESPACE as they were when it started")
	}
	return options, nil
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
		info, err := s.Ensure(ctx)
		if err != nil {
			return nil, info, err
		}
		options, err := s.Options(ctx, info.Address)
		if err != nil {
			return nil, info, err
		}
		temporal, err := client.DialContext(ctx, options)
		if err == nil {
			return temporal, info, nil
		}
		if tries == startTries || ctx.Err() != nil { // until then, the daemon may just have died
			return nil, info, unreachable(options, err).Next("see %s", s.Path(LogFile))
		}
	}
}

func unreachable(options client.Options, err error) *fault.Error {
	return fault.New("cannot reach Temporal at %s: %s", options.HostPort, Cause(err))
}

// Dial connects to the server, and completes info. The embedded server is at info's address, and a cluster at the one
// in the Temporal settings. adjust may be nil.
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
	info.Address = options.HostPort
	info.Namespace = options.Namespace
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, unreachable(options, err).
			Next(`start the cluster, check TEMPORAL_ADDRESS, or set temporal = "embedded"`)
	}
	// Adding search attributes to somebody's cluster is their decision; without them only the UI's filters are lost.
	request := &operatorservice.ListSearchAttributesRequest{Namespace: options.Namespace}
	attributes, err := temporal.OperatorService().ListSearchAttributes(ctx, request)
	if _, missing := errors.AsType[*serviceerror.NamespaceNotFound](err); missing {
		temporal.Close()
		return nil, fault.New("%s has no namespace %q", options.HostPort, options.Namespace).
			Next("create it, or set TEMPORAL_NAMESPACE")
	}
	unindexed := func(name string) bool { return attributes.GetCustomAttributes()[name] == 0 }
	info.Indexed = !slices.ContainsFunc(run.Attributes, unindexed)
	return temporal, nil
}
