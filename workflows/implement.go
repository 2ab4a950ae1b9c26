package workflows

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// Implement builds the stages of an approved plan, each in a child workflow, and joins the verified ones on a branch.
func Implement(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	i := implementation{r, builder{runner: r}}
	return r.run(ctx, definition{
		name:  run.WorkflowImplement,
		roles: []run.Role{run.Executor},
		phases: []phase{
			{run.PhaseIntake, r.intake},
			{run.PhaseImplementation, i.buildStages},
			{run.PhaseAssembly, i.assemble},
		},
		checkInput:  r.requireApproval,
		obligations: gate.OfImplementation,
	})
}

type implementation struct {
	*runner
	builder builder
}

func (i implementation) buildStages(ctx workflow.Context) error {
	running := 0
	begin := func(node *build.Node) {
		running++
		spawn(ctx, func(ctx workflow.Context) {
			i.buildStage(ctx, node)
			running--
			i.changed()
		})
	}
	for n := range i.Stages {
		if slices.Contains(i.Detached, build.StagePart(i.Stages[n].ID)) {
			begin(&i.Stages[n])
		}
	}
	startable := func() bool {
		return i.halted == nil && !i.detaching && running < i.in.Policy.Parallel && plan.Ready(i.Stages, i.in.Run) != nil
	}
	for {
		await(ctx, func() bool { return running == 0 || startable() })
		if i.detaching {
			return errDetached
		}
		if !startable() {
			return nil
		}
		node := plan.Ready(i.Stages, i.in.Run)
		node.State = build.StageRunning
		node.Undecided = false
		node.Reason = ""
		i.changed()
		begin(node)
	}
}

func (i implementation) buildStage(ctx workflow.Context, node *build.Node) {
	start := state.New(state.StartPoint{Approval: i.Approval, Stages: i.Stages, Base: node.Base, Commit: node.Commit})
	start.Phase = run.PhaseMerge
	start.Build.Purpose = build.OfStage
	start.Build.Stage = node.ID
	start.Build.Kept = node.Kept
	start.Build.Parents = plan.Tips(i.Stages, node.DependsOn)
	if len(node.DependsOn) == 0 {
		start.Build.Parents = []string{i.Approval.Base}
	}
	status, err := i.runChild(ctx, run.WorkflowStage, build.StagePart(node.ID), start)
	if errors.Is(err, errDetached) {
		return
	}
	if err != nil && i.halted == nil {
		i.Remarks = append(i.Remarks, fmt.Sprintf("Stage %s ended early: %s.", node.ID, cause(err)))
	}
	node.Undecided = status.Gate == run.GateUndecided
	node.Reason = status.Reason
	node.TakeObligations(status.Obligations)
	node.State = build.StageVerified
	node.Base = status.Base
	node.Commit = status.Commit
	if status.Gate != run.GatePassed {
		node.State = build.StageFailed
		if i.halted != nil {
			node.Reason = cmp.Or(node.Reason, stoppedEarly)
		}
		plan.Block(i.Stages, i.in.Run, node.ID)
	}
}

// assemble also takes the stages that earlier runs have verified.
func (i implementation) assemble(ctx workflow.Context) error {
	i.Build.Base = i.Approval.Base
	tips := plan.Tips(i.Stages, plan.In(i.Stages, build.StageVerified))
	if len(tips) == 0 {
		return nil
	}
	result, merged := i.builder.merge(ctx, tips)
	if merged && i.builder.branch(ctx, result, "") {
		i.Result = result
	}
	i.learnObjections(ctx)
	return nil
}

// learnObjections keeps the result from passing if an earlier final verification has rejected the same files.
func (i implementation) learnObjections(ctx workflow.Context) {
	if i.Result == "" || !i.isRoot() { // a ship verifies its result next
		return
	}
	if !hasOlderChange(ctx, "rejected-result") {
		return
	}
	request := activities.CheckListRequest{
		Run: i.in.Run, Purpose: build.OfResult, Base: i.Build.Base, Commit: i.Result, Approval: i.Approval,
	}
	list, _ := retryUntilHalted(ctx, i.runner, func() (activities.CheckList, error) {
		return execute(ctx, activities.ListChecks, "the result", request)
	})
	i.Build.Objections = list.Objections
}
