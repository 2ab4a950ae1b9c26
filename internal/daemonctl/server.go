// Package daemonctl finds, starts, stops and dials the daemon that runs a home's workflows.
package daemonctl

import (
	"cmp"
	"strings"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"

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
	// failureFile is written by a daemon that cannot start.
	failureFile = "failure.json"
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
		return options, fault.Usage("the Temporal settings are wrong: %w", err).
			Next("check the TEMPORAL_* variables and temporal.toml")
	}
	options.HostPort = cmp.Or(options.HostPort, client.DefaultHostPort)
	options.Namespace = cmp.Or(options.Namespace, client.DefaultNamespace)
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
