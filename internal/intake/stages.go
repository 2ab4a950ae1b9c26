package intake

import (
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

// takeApproval copies the task's approved plan, and learns what has been built under it.
func (d *draft) takeApproval() error {
	if d.Task == "" {
		return fault.Usage("%s works on a planned task, and none is named", d.Type).
			Next("add --task KEY; `synod task list` has the keys")
	}
	approval := d.history.Approval()
	for _, rec := range slices.Backward(d.history) {
		if approval != nil && rec.ID == approval.Run {
			break
		}
		// A handoff waits for the approval of a push, and a supervised run for that of its work.
		unapproved := rec.Plan != nil && rec.Plan.Approval == nil
		awaitsPlan := rec.Type == run.TypePlanning || rec.RunType().Plans && unapproved
		if awaitsPlan && rec.WaitingFor == run.ForApproval {
			return fault.Usage("the plan of task %s is not approved", d.spec.Task).
				Next("read it with `synod report %s`, then `synod approve %[1]s`", rec.ID)
		}
	}
	if approval == nil {
		return fault.Usage("task %s has no approved plan", d.spec.Task).
			Next("plan it with `synod run %s BRIEF --task %s`", run.TypePlanning, d.spec.Task)
	}
	planned := d.Home.Run(approval.Run)
	if _, digest, _ := planned.Plan(); digest != approval.Digest {
		return fault.Usage("the plan of task %s has changed since it was approved", d.spec.Task).
			Next("undo the change, or approve it again: `synod run %s --task %s --plan %s`",
				run.TypePlanning, d.spec.Task, planned.Path(store.PlanFile))
	}
	approved, err := planned.Get(approval.Plan)
	if err != nil {
		return err
	}
	buildSpec, under := d.spec.Build, d.history.Under(approval)
	buildSpec.Start = state.StartPoint{Approval: approval, Stages: slices.Clone(approval.Graph), Waivers: under.Waivers()}
	for _, built := range d.task.Ledger(d.history) {
		buildSpec.Built = append(buildSpec.Built, built.StageRecord)
		node := plan.Find(buildSpec.Start.Stages, built.ID)
		node.State, node.Run = built.State, built.Run
		node.Base, node.Commit = built.Base, built.Commit
	}
	_, err = d.folder.Put(approval.Plan.Path, approved)
	return err
}

func (d *draft) findStage(id string) (*build.Node, error) {
	graph := d.spec.Build.Start.Stages
	if node := plan.Find(graph, id); node != nil {
		return node, nil
	}
	ids := make([]string, len(graph))
	for i, node := range graph {
		ids[i] = node.ID
	}
	return nil, fault.Usage("the plan has no stage %q", id).Next("choose one of %s", strings.Join(ids, ", "))
}

// owned reports whether an open run has the stage. No run tries one of its failed stages again.
func (d *draft) owned(node build.Node) bool {
	isOpenOwner := func(r *record.Record) bool { return r.ID == node.Run && !r.State.Closed() }
	ended := node.State == build.StageVerified || node.State == build.StageFailed
	return !ended && slices.ContainsFunc(d.history, isOpenOwner)
}

// takeStages claims the stages that this run is to build.
func (d *draft) takeStages(ctx context.Context) error {
	if err := d.takeApproval(); err != nil {
		return err
	}
	start := &d.spec.Build.Start
	chosen, err := d.chooseStages(start.Stages)
	if err != nil {
		return err
	}
	for _, id := range chosen {
		node := plan.Find(start.Stages, id)
		if d.owned(*node) {
			return fault.Usage("stage %s belongs to run %s", id, node.Run).
				Next("follow that with `synod watch %s`, or cancel it", node.Run)
		}
		if err := d.continueFromWork(ctx, node); err != nil {
			return err
		}
		node.State, node.Run = build.StagePending, d.spec.ID
	}
	for _, node := range start.Stages {
		if _, there := d.Source.Lookup(ctx, node.Commit); node.State == build.StageVerified && !there {
			return fault.Usage("commit %.10s of the verified stage %s is no longer in this repository", node.Commit, node.ID).
				Next("fetch it, or plan the task again")
		}
	}
	if err := d.carryKept(ctx); err != nil {
		return err
	}
	d.noteStagesWithoutTests()
	return d.takeCommit(ctx, start.Approval.Base)
}

func (d *draft) chooseStages(graph []build.Node) (chosen []string, err error) {
	all := d.Stage == "" || d.Stage == plan.AllStages
	for _, node := range graph {
		ready := len(plan.Unmet(graph, node)) == 0 && !d.owned(node)
		if node.State != build.StageVerified && (all || d.Stage == plan.NextStage && ready) {
			chosen = append(chosen, node.ID)
		}
	}
	switch d.Stage {
	case "", plan.AllStages:
		return chosen, nil
	case plan.NextStage:
		if len(chosen) == 0 {
			return nil, fault.Usage("no stage is ready: each is verified, belongs to an open run, or needs one that does").
				Next("see `synod task show %s`", d.spec.Task)
		}
		// One that has not been tried comes before one that has failed.
		untried := slices.IndexFunc(chosen, func(id string) bool { return plan.Find(graph, id).State != build.StageFailed })
		return []string{chosen[max(untried, 0)]}, nil
	}
	node, err := d.findStage(d.Stage)
	if err != nil {
		return nil, err
	}
	if node.State == build.StageVerified {
		return nil, fault.Usage("run %s has verified stage %s already", node.Run, node.ID).
			Next("see `synod task show %s`", d.spec.Task)
	}
	if unmet := plan.Unmet(graph, *node); len(unmet) > 0 && !d.owned(*node) {
		return nil, fault.Usage("stage %s needs %s, which is not verified", node.ID, strings.Join(unmet, " and ")).
			Next("build that first, or use --stage all")
	}
	return []string{node.ID}, nil
}

// continueFromBranch starts a failed stage from its branch as it is now, with what the user may have committed to it.
func (d *draft) continueFromBranch(ctx context.Context, node *build.Node) {
	i := slices.IndexFunc(d.spec.Build.Built, func(s build.StageRecord) bool { return s.ID == node.ID && s.Branch != "" })
	base := node.Base
	node.Base, node.Commit = "", ""
	if i < 0 {
		return
	}
	tip, found := d.Source.Lookup(ctx, "refs/heads/"+d.spec.Build.Built[i].Branch)
	if found && tip != base && d.Source.Descends(ctx, tip, base) {
		node.Base, node.Commit = base, tip
	}
}
