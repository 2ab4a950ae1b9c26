package client

import (
	"context"
	"time"

	sdk "go.temporal.io/sdk/client"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/secret/gather"
	"github.com/synod/synod/internal/store"
)

// requestTimeout bounds one exchange with the server, which may just be recovering from a crash.
const requestTimeout = time.Minute

// Run is a handle on one run. It reads files, and dials the server only when it must.
type Run struct {
	store.Folder
	Spec *frozen.Spec
	// WaitsForCaller makes Follow wait while the calling agent answers, as a person who watches would.
	WaitsForCaller bool

	// providers are the config's, once that has been read.
	providers map[string]config.Provider
	// found are the secrets, once they have been looked for.
	found    *gather.Secrets
	server   daemonctl.Server
	shell    proc.Environment
	temporal sdk.Client
	info     daemonctl.Info
}

// openFolder returns a handle on a stored run. shell is what its agents get if it is started or resumed.
func (c Client) openFolder(
	ctx context.Context, home store.Home, folder store.Folder, shell proc.Environment,
) (*Run, error) {
	spec, err := folder.Spec()
	if err != nil {
		return nil, err
	}
	current, err := folder.Recent()
	if store.Damaged(err) {
		if errRestore := recorder.Restore(ctx, folder, secret.In(shell...)); errRestore != nil {
			return nil, fault.New("%w, and cannot be restored: %w", err, errRestore).
				Next("put the run's folder back from a backup, or delete it")
		}
	}
	server := daemonctl.Server{Home: home, Name: spec.Server, Executable: c.Executable}
	r := &Run{Folder: folder, Spec: spec, server: server, shell: shell}
	if spec.Pool != nil {
		r.server.Pool = spec.Pool.Name
	}
	if err == nil {
		r.publishEnd(ctx, current)
	}
	return r, nil
}

// publishEnd writes the last record of a run that has closed without it. No daemon looks after such a run any more.
func (r *Run) publishEnd(ctx context.Context, current *record.Record) {
	if current.State.Closed() || store.Exists(r.server.Home.OpenMarker(r.ID)) {
		return
	}
	progress, err := r.Progress()
	if err == nil && progress.Outcome != "" {
		_ = recorder.Restore(ctx, r.Folder, r.secrets(ctx).Known) // failing that, the next command tries again
	}
}

// Close ends the connection to the server. The run goes on.
func (r *Run) Close() {
	if r.temporal != nil {
		r.temporal.Close()
		r.temporal = nil
	}
}

// connect dials again if the daemon is no longer the one that it dialled.
func (r *Run) connect(ctx context.Context) (err error) {
	info, running := r.server.Running()
	if r.temporal == nil || !running || info.PID != r.info.PID {
		r.Close()
		r.temporal, r.info, err = r.server.Connect(ctx)
	}
	return err
}

// keepAlive starts the daemon again if it dies under a request, which the SDK then sends once more.
func (r *Run) keepAlive(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(ctx)
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(reviveEvery):
				_ = r.server.Revive(ctx) // the request says what is wrong
			}
		}
	}()
	return stop
}
