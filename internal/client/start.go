package client

import (
	"context"
	"errors"
	"os"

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
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Start prepares a run and starts its workflow. If it cannot be prepared, nothing is left of it.
// The caller closes the run.
func (c Client) Start(ctx context.Context, request intake.Request) (*Run, error) {
	if run.TypeOf(request.Type).OwnsStages || request.Type == run.TypeRevise {
		// Two commands must not both see that a stage or a branch is free, and both take it.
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
	return c.startPrepared(ctx, request, prepared)
}

func (c Client) startPrepared(ctx context.Context, request intake.Request, prepared *intake.Run) (*Run, error) {
	r, err := c.openFolder(ctx, request.Home, prepared.Folder, request.Shell)
	if err == nil {
		r.providers = request.Config.Providers
		r.found = prepared.Secrets
		err = r.connect(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, store.RemoveAll(prepared.Folder.Dir))
	}
	progress := r.Spec.Start()
	err = r.launch(ctx, progress, func(ctx context.Context) error {
		if _, err := recorder.Update(ctx, r.Folder, "", progress); err != nil {
			return err
		}
		return prepared.Register(ctx)
	})
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

// launch opens the run and starts an execution that carries on from progress.
// It holds the open marker meanwhile. If it dies or fails, the daemon cleans up.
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
	// The owner is written first, so that its daemon cleans up after any later failure.
	if err := os.WriteFile(marker, []byte(r.server.Owner()), store.FileMode); err != nil {
		return err
	}
	spec, err := os.ReadFile(r.Path(store.SpecFile))
	if err != nil {
		return err
	}
	in := r.input(progress)
	in.Spec = run.Ref{Path: store.SpecFile, Digest: run.Digest(spec)}
	if r.Spec.Pool != nil {
		in.HostTimeout = r.Spec.Pool.Timeout
	}
	if err := r.prepareFolder(ctx); err != nil {
		return err
	}
	err = store.WriteJSON(r.Path(store.LaunchFile), in)
	if err == nil {
		err = announce(ctx)
	}
	if err != nil {
		return errors.Join(err, store.Remove(r.Path(store.LaunchFile)))
	}
	defer r.keepAlive(ctx)()
	return Launch(ctx, r.temporal, r.Folder)
}

// prepareFolder gives the run's folder what the next execution needs from this machine.
func (r *Run) prepareFolder(ctx context.Context) error {
	if r.Spec.Pool != nil { // a run that is opened again is given a host again
		return store.Remove(r.Path(store.PlacementFile))
	}
	if err := r.handOverShell(ctx); err != nil {
		return err
	}
	return workspace.Open(r.Spec.Repository).Pin(ctx, r.Folder, r.Spec.Snapshot)
}

// Launch starts the workflow for which a run's folder is ready.
// The daemon calls it for a command that died just before it could.
func Launch(ctx context.Context, temporal sdk.Client, folder store.Folder) error {
	in, err := store.ReadJSON[state.Input](folder.Path(store.LaunchFile))
	if err != nil {
		return err
	}
	if _, err := temporal.ExecuteWorkflow(ctx, startOptions(in), in.Workflow(), in); err != nil {
		return fault.New("the workflow of run %s did not start: %s", in.Run, daemonctl.Cause(err)).
			Next("see `synod server status`; `synod watch %s` tries again", in.Run)
	}
	return store.Remove(folder.Path(store.LaunchFile))
}

// input is what the workflow starts with, but for the digest of the spec and a pool's timeout.
func (r *Run) input(progress *state.Progress) state.Input {
	return state.Input{
		Run: r.ID, Type: r.Spec.Type.Name, Task: r.Spec.Task, TaskQueue: r.info.TaskQueue, Indexed: r.info.Indexed,
		Seats: r.Spec.Seats, Policy: r.Spec.Policy, Progress: progress,
	}
}

func (r *Run) handOverShell(ctx context.Context) error {
	if err := r.AddSecrets(ctx, r.secrets(ctx).Known); err != nil {
		return err
	}
	if err := store.WriteJSON(r.GitEnv(), proc.ForGit(r.shell)); err != nil {
		return err
	}
	if r.Spec.Policy.Post || r.Spec.Policy.Handoff || r.Spec.Policy.Follow.Wanted {
		// A calling hook's variables would point git at another repository.
		own := r.shell.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "TEMPORAL_*")
		if err := store.WriteJSON(r.Path(store.OwnEnvFile), own); err != nil {
			return err
		}
	}
	if r.providers == nil {
		// A config that is broken now leaves the providers as they were.
		cfg, _ := config.Load(r.server.Home, config.Project{Root: r.Spec.Repository.Root}, nil)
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
