// Package client starts runs, follows them and answers them. Every front end goes through it.
package client

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"go.temporal.io/api/enums/v1"
	sdk "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/secret/gather"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// requestTimeout bounds one exchange with the server, which may just be recovering from a crash.
const requestTimeout = time.Minute

// Run is a handle on one run. It reads files, and dials the server only when it must.
type Run struct {
	store.Folder
	Spec *frozen.Spec
	// Patient makes Follow wait while the calling agent answers, as a person who watches would.
	Patient bool

	// providers are the config's, once that has been read.
	providers map[string]config.Provider
	// found are the secrets, once they have been looked for.
	found    *gather.Secrets
	server   daemonctl.Server
	shell    proc.Environment
	temporal sdk.Client
	info     daemonctl.Info
}

// Open returns a handle on a stored run. shell is what its agents get if it is started or resumed.
func Open(ctx context.Context, home store.Home, folder store.Folder, shell proc.Environment) (*Run, error) {
	spec, err := folder.Spec()
	if err != nil {
		return nil, err
	}
	current, err := folder.Recent()
	if store.Damaged(err) {
		if errRestore := recorder.Restore(ctx, folder, secret.In(shell...)); errRestore != nil {
			return nil, fault.New("%w, and cannot be made anew: %w", err, errRestore).Next("put the run's folder back from a backup, or delete it")
		}
	}
	r := &Run{Folder: folder, Spec: spec, server: daemonctl.Server{Home: home, Name: spec.Server}, shell: shell}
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

// Close hangs up.
func (r *Run) Close() {
	if r.temporal != nil {
		r.temporal.Close()
		r.temporal = nil
	}
}

// connect dials again if the daemon is no longer the one that it dialled.
func (r *Run) connect(ctx context.Context) (err error) {
	if info, running := r.server.Running(); r.temporal == nil || !running || info.PID != r.info.PID {
		r.Close()
		r.temporal, r.info, err = r.server.Connect(ctx)
	}
	return err
}

// Start prepares a run and starts its workflow. If it cannot be started, nothing is left of it.
func Start(ctx context.Context, request intake.Request) (*Run, error) {
	if request.Type == run.TypeImplementation || request.Type == run.TypeHandoff { // from seeing that a stage is free to owning it, one command at a time
		unlock, err := store.Lock(ctx, request.Home.Path("stages.lock"))
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	prepared, err := intake.Prepare(ctx, request)
	if err != nil {
		return nil, err
	}
	r, err := Open(ctx, request.Home, prepared.Folder, request.Shell)
	if err == nil {
		r.providers, r.found = request.Config.Providers, prepared.Secrets
		err = r.connect(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, store.RemoveAll(prepared.Folder.Dir))
	}
	progress := r.Spec.Start()
	return r, r.launch(ctx, progress, func(ctx context.Context) error {
		if _, err := recorder.Update(ctx, r.Folder, "", progress); err != nil {
			return err
		}
		return prepared.Register(ctx)
	})
}

// launch opens the run and starts an execution that carries on from progress.
// It holds the open marker meanwhile; should it die or fail, the daemon sweeps up.
func (r *Run) launch(ctx context.Context, progress *state.Progress, announce func(context.Context) error) error {
	// From here on an interrupt must find a workflow to cancel.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), requestTimeout)
	defer cancel()
	marker := r.server.Home.OpenMarker(r.ID)
	unlock, err := store.Lock(ctx, marker)
	if err != nil {
		return err
	}
	defer unlock()
	spec, err := os.ReadFile(r.Path(store.SpecFile))
	if err := errors.Join(err, os.WriteFile(marker, []byte(r.server.Owner()), store.FileMode)); err != nil {
		return err
	}
	in := r.input(progress)
	in.Spec = run.Ref{Path: store.SpecFile, Digest: run.Digest(spec)}
	if r.Spec.Pool != nil { // a run that is opened again needs a host anew
		in.HostTimeout, err = r.Spec.Pool.Timeout, store.Remove(r.Path(store.PlacementFile))
	} else {
		err = errors.Join(r.handOverShell(ctx), workspace.Open(r.Spec.Repository).Pin(ctx, r.Folder, r.Spec.Snapshot))
	}
	if err != nil {
		return err
	}
	if err := cmp.Or(store.WriteJSON(r.Path(store.LaunchFile), in), announce(ctx)); err != nil {
		return errors.Join(err, store.Remove(r.Path(store.LaunchFile)))
	}
	defer r.keepAlive(ctx)()
	return Launch(ctx, r.temporal, r.Folder)
}

// input is what the workflow starts with, but for the digest of the spec and a pool's timeout.
func (r *Run) input(progress *state.Progress) state.Input {
	return state.Input{
		Run: r.ID, Type: r.Spec.Type.Name, Task: r.Spec.Task, TaskQueue: r.info.TaskQueue, Indexed: r.info.Indexed,
		Seats: r.Spec.Seats, Policy: r.Spec.Policy, Progress: progress,
	}
}

// Launch starts the workflow for which a run's folder is ready. The daemon does so for a command that died just before.
func Launch(ctx context.Context, temporal sdk.Client, folder store.Folder) error {
	in, errInput := store.ReadJSON[state.Input](folder.Path(store.LaunchFile))
	spec, errSpec := folder.Spec()
	if err := cmp.Or(errInput, errSpec); err != nil {
		return err
	}
	if _, err := temporal.ExecuteWorkflow(ctx, startOptions(in), spec.RunType().Workflow, in); err != nil {
		return fault.New("the workflow of run %s did not start: %s", in.Run, daemonctl.Cause(err)).
			Next("see `synod server status`; `synod watch %s` tries again", in.Run)
	}
	return store.Remove(folder.Path(store.LaunchFile))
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

func (r *Run) handOverShell(ctx context.Context) error {
	if err := r.AddSecrets(ctx, r.secrets(ctx).Known); err != nil {
		return err
	}
	if err := store.WriteJSON(r.GitEnv(), proc.ForGit(r.shell)); err != nil {
		return err
	}
	if r.Spec.Policy.Post || r.Spec.Policy.Handoff {
		// A calling hook's variables would point git at another repository.
		own := r.shell.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "TEMPORAL_*")
		if err := store.WriteJSON(r.Path(store.OwnEnvFile), own); err != nil {
			return err
		}
	}
	if r.providers == nil {
		cfg, _ := config.Load(r.server.Home, config.Project{Root: r.Spec.Repository.Root}, nil) // one that is broken now leaves things as they were
		r.providers = cfg.Providers
	}
	return intake.HandOver(r.Folder, r.Spec, proc.ForAgents(r.shell, r.Spec.Repository.Root), r.providers)
}

func startOptions(in state.Input) sdk.StartWorkflowOptions {
	options := sdk.StartWorkflowOptions{
		ID: in.Run, TaskQueue: in.TaskQueue, WorkflowExecutionErrorWhenAlreadyStarted: true,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
		StaticSummary:         in.Type + " · " + in.Task,
		StaticDetails:         "Read its report with `synod report " + in.Run + "`.",
	}
	if in.Indexed {
		options.TypedSearchAttributes = temporal.NewSearchAttributes(
			temporal.NewSearchAttributeKeyKeyword(run.AttributeTask).ValueSet(in.Task),
			temporal.NewSearchAttributeKeyKeyword(run.AttributeType).ValueSet(in.Type),
		)
	}
	return options
}
