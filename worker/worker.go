// Package worker registers synod's workflows and activities with a Temporal worker.
package worker

import (
	"time"

	sdkworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/workflows"
)

// Host says where a worker finds its runs.
type Host struct {
	// StateDir is synod's state folder, which holds the runs' folders.
	StateDir string
	// Executable is a synod binary that stays in place; agents are supervised by it.
	Executable string
}

// Register adds everything that a run needs to a worker.
func Register(registry sdkworker.Registry, host Host) {
	RegisterWorkflows(registry)
	(&activities.Activities{Home: store.At(host.StateDir), Executable: host.Executable}).Register(registry)
}

// WorkflowRegistry is a worker or a replayer.
type WorkflowRegistry interface {
	RegisterWorkflowWithOptions(workflow any, options workflow.RegisterOptions)
}

// RegisterWorkflows adds the workflows alone, as a replayer needs them.
func RegisterWorkflows(registry WorkflowRegistry) {
	for name, entry := range map[string]func(workflow.Context, workflows.Input) (workflows.Status, error){
		run.WorkflowDeliberate: workflows.Deliberate,
		run.WorkflowPlan:       workflows.Plan,
		run.WorkflowImplement:  workflows.Implement,
		run.WorkflowStage:      workflows.Stage,
		run.WorkflowVerify:     workflows.Verify,
		run.WorkflowCheck:      workflows.Check,
		run.WorkflowHandoff:    workflows.Handoff,
		run.WorkflowRevise:     workflows.Revise,
		run.WorkflowFollow:     workflows.Follow,
		run.WorkflowShip:       workflows.Ship,
		run.WorkflowSupervise:  workflows.Supervise,
		run.WorkflowAsk:        workflows.Ask,
	} {
		registry.RegisterWorkflowWithOptions(entry, workflow.RegisterOptions{Name: name})
	}
	registry.RegisterWorkflowWithOptions(workflows.AutoReview, workflow.RegisterOptions{Name: autoreview.Workflow})
}

// Options are the worker's settings under which a run recovers quickly from a crash.
func Options() sdkworker.Options {
	return sdkworker.Options{
		MaxHeartbeatThrottleInterval: activities.HeartbeatInterval,
		StickyScheduleToStartTimeout: time.Second,
		// A laptop that is compiling can starve a workflow for longer than the default second.
		DeadlockDetectionTimeout: 30 * time.Second,
	}
}
