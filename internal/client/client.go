// Package client starts runs, follows them and answers them. Every front end goes through it.
package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"go.temporal.io/api/enums/v1"
	sdk "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/record"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// requestTimeout bounds one exchange with the server, which may just be recovering from a crash.
const requestTimeout = time.Minute

// Run is a handle on one run. It reads files, and dials the server only when it must.
type Run struct {
	store.Folder
	Spec *run.Spec

	server   daemonctl.Server
	shell    proc.Environment
	temporal sdk.Client
	info     daemonctl.Info
}

// Open returns a handle on a stored run. shell is what its agents get if it is started or resumed.
func Open(home store.Home, folder store.Folder, shell proc.Environment) (*Run, error) {
	spec, err := folder.Spec()
	if err != nil {
		return nil, err
	}
	return &Run{Folder: folder, Spec: spec, server: daemonctl.Server{Home: home, Name: spec.Server}, shell: shell}, nil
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
	r, err := Open(request.Home, prepared.Folder, request.Shell)
	if err == nil {
		err = r.connect(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, store.RemoveAll(prepared.Folder.Dir))
	}
	progress := r.Spec.Start()
	return r, r.launch(ctx, progress, func(ctx context.Context) error {
		if err := record.Update(ctx, r.Folder, "", progress); err != nil {
			return err
		}
		return prepared.Register(ctx)
	})
}

// launch opens the run and starts an execution that carries on from progress.
// It holds the open marker meanwhile; should it die or fail, the daemon sweeps up.
func (r *Run) launch(ctx context.Context, progress *run.Progress, announce func(context.Context) error) error {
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
	if err := errors.Join(err, os.WriteFile(marker, []byte(r.server.Name), store.FileMode)); err != nil {
		return err
	}
	if err := errors.Join(r.handOverShell(), workspace.Open(r.Spec.Repository).Pin(ctx, r.Folder, r.Spec.Snapshot)); err != nil {
		return err
	}
	if err := announce(ctx); err != nil {
		return err
	}
	_, err = r.temporal.ExecuteWorkflow(ctx, r.startOptions(), r.Spec.Workflow(), run.Input{
		Run: r.ID, Type: r.Spec.Type.Name, Task: r.Spec.Task, TaskQueue: r.info.TaskQueue, Indexed: r.info.Indexed,
		Spec: run.Ref{Path: store.SpecFile, Digest: run.Digest(spec)}, Seats: r.Spec.Seats, Policy: r.Spec.Policy, Progress: progress,
	})
	if err != nil {
		return fmt.Errorf("start the workflow of run %s: %w", r.ID, err)
	}
	return nil
}

func (r *Run) handOverShell() error {
	if r.Spec.Policy.Post || r.Spec.Policy.Handoff {
		// A calling hook's variables would point git at another repository.
		own := r.shell.Without("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "TEMPORAL_*")
		if err := store.WriteJSON(r.Path(store.OwnEnvFile), own); err != nil {
			return err
		}
	}
	return store.WriteJSON(r.Path(store.EnvFile), proc.ForAgents(r.shell, r.Spec.Repository.Root))
}

func (r *Run) startOptions() sdk.StartWorkflowOptions {
	options := sdk.StartWorkflowOptions{
		ID: r.ID, TaskQueue: r.info.TaskQueue, WorkflowExecutionErrorWhenAlreadyStarted: true,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
		StaticSummary:         r.Spec.Type.Name + " · " + r.Spec.Task,
		StaticDetails:         "Read its report with `synod report " + r.ID + "`.",
	}
	if r.info.Indexed {
		options.TypedSearchAttributes = temporal.NewSearchAttributes(
			temporal.NewSearchAttributeKeyKeyword(run.AttributeTask).ValueSet(r.Spec.Task),
			temporal.NewSearchAttributeKeyKeyword(run.AttributeType).ValueSet(r.Spec.Type.Name),
		)
	}
	return options
}
