// This program uses every name that the release exported from the packages workflows and worker.
package main

import (
	"context"
	"fmt"

	"go.temporal.io/sdk/client"
	sdkworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/prompts"
	"github.com/synod/synod/worker"
	"github.com/synod/synod/worker/daemon"
	"github.com/synod/synod/workflows"
)

var entryPoints = []func(workflow.Context, workflows.Input) (workflows.Status, error){
	workflows.Check, workflows.Deliberate, workflows.Handoff, workflows.Implement, workflows.Plan,
	workflows.Ship, workflows.Stage, workflows.Supervise, workflows.Verify,
}

var runDaemon func(ctx context.Context, stateDir, name, configFile string) error = daemon.Run

func embed(temporal client.Client) {
	var options sdkworker.Options = worker.Options()
	worker.Register(sdkworker.New(temporal, "queue", options), worker.Host{StateDir: "state", Executable: "synod"})
	var replayer worker.WorkflowRegistry = sdkworker.NewWorkflowReplayer()
	worker.RegisterWorkflows(replayer)
}

func read(in workflows.Input, status workflows.Status) {
	in.Policy.Rounds, in.Policy.Furnish = 2, true
	progress := in.Progress
	progress.Desk.Revision++
	progress.Excused = append(progress.Desk.Excused, "seat")
	fmt.Println(progress.Cases[0].Members[0].Severity, progress.Build.Head(), progress.Parcel.URL, progress.StandIns)
	fmt.Println(status.State == "done", status.Gate == "passed", status.Counts.Confirmed, status.Questions[0].Text)
}

func main() {
	fmt.Println(workflows.Input{Run: "id", Type: "review", TaskQueue: "queue"}, prompts.Files, daemon.Member{Metrics: ""})
}
