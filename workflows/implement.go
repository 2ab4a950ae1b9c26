package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// Implement builds the stages of an approved plan, each in a child workflow, and joins the verified ones on a branch.
func Implement(ctx workflow.Context, in Input) (Status, error) {
	i := implementation{builder{newRunner(in)}}
	return i.conduct(ctx, run.WorkflowImplement, []phase{
		{run.PhaseIntake, i.intake},
		{run.PhaseImplementation, i.buildStages},
		{run.PhaseAssembly, i.assemble},
	})
}

type implementation struct{ builder }

func (i implementation) buildStages(ctx workflow.Context) error {
	running := 0
	startable := func() bool {
		return i.halted == nil && running < i.in.Policy.Parallel && plan.Ready(i.Stages, i.in.Run) != nil
	}
	for {
		await(ctx, func() bool { return running == 0 || startable() })
		if !startable() {
			return nil
		}
		node := plan.Ready(i.Stages, i.in.Run)
		node.State, node.Undecided, node.Reason = build.StageRunning, false, ""
		running++
		i.changed()
		workflow.Go(ctx, func(ctx workflow.Context) {
			i.buildStage(ctx, node)
			running--
			i.changed()
		})
	}
}

func (i implementation) buildStage(ctx workflow.Context, node *build.Node) {
	start := state.New(state.StartPoint{Approval: i.Approval, Stages: i.Stages, Base: node.Base, Commit: node.Commit})
	start.Phase, start.Build.Purpose, start.Build.Stage = run.PhaseMerge, build.OfStage, node.ID
	if start.Build.Parents = plan.Tips(i.Stages, node.DependsOn); len(node.DependsOn) == 0 {
		start.Build.Parents = []string{i.Approval.Base}
	}
	status, err := i.delegate(ctx, run.WorkflowStage, build.StagePart(node.ID), start)
	if err != nil && i.halted == nil {
		i.Remarks = append(i.Remarks, fmt.Sprintf("Stage %s ended early: %s.", node.ID, cause(err)))
	}
	node.Undecided, node.Reason = status.Gate == run.GateUndecided, status.Reason
	if node.State, node.Base, node.Commit = build.StageVerified, status.Base, status.Commit; status.Gate != run.GatePassed {
		node.State = build.StageFailed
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
	if result, merged := i.merge(ctx, tips); merged && i.branch(ctx, result, "") {
		i.Result = result
	}
	i.learnObjections(ctx)
	return nil
}

// learnObjections keeps verified stages from passing as a whole whose final verification has rejected the same files.
func (i implementation) learnObjections(ctx workflow.Context) {
	if i.Result == "" || !i.isRoot() { // a ship verifies its result next
		return
	}
	if workflow.GetVersion(ctx, "rejected-result", workflow.DefaultVersion, 1) != 1 {
		return
	}
	order := activities.CheckListRequest{
		Run: i.in.Run, Purpose: build.OfResult, Base: i.Build.Base, Commit: i.Result, Approval: i.Approval,
	}
	list, _ := insist(ctx, i.builder, func() (activities.CheckList, error) {
		return execute(ctx, activities.ListChecks, "the result", order)
	})
	i.Build.Objections = list.Objections
}
