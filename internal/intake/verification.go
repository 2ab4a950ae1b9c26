package intake

import (
	"cmp"
	"context"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

// takeResult finds the commit that a final verification is about: the task's, or any branch's.
func (d *draft) takeResult(ctx context.Context) (err error) {
	buildSpec := d.spec.Build
	if d.history.Approval() == nil && d.Stage == "" {
		buildSpec.Criteria = run.Numbered(d.Criteria)
		return d.takeBranch(ctx)
	}
	if err := d.takeApproval(); err != nil {
		return err
	}
	start := &buildSpec.Start
	start.Base = start.Approval.Base
	if d.Stage != "" && d.Stage != plan.AllStages {
		node, err := d.findStage(d.Stage)
		if err != nil {
			return err
		}
		buildSpec.Only = node.ID
		start.Base = cmp.Or(node.Base, start.Base)
		start.Commit = node.Commit
		d.takeCriteria([]string{node.ID})
		d.excludeAuthors([]string{node.ID})
		for i := range start.Waivers {
			if start.Waivers[i].Stage == node.ID {
				start.Waivers[i].Stage = ""
			}
		}
	} else {
		d.takeCriteria(nil)
		d.excludeAuthors(nil)
		start.Commit = d.assembled(ctx, start.Approval, start.Stages)
	}
	if d.At == "" && start.Commit == "" {
		return fault.Usage("task %s has no such result to verify yet", d.spec.Task).
			Next("run `synod run %s --task %s`", run.TypeImplementation, d.spec.Task)
	}
	if d.Base != "" {
		if start.Base, err = d.Source.Resolve(ctx, "--base", d.Base); err != nil {
			return err
		}
	}
	if err := d.takeCommit(ctx, cmp.Or(d.At, start.Commit)); err != nil {
		return err
	}
	start.Commit = d.spec.Snapshot.Commit
	return nil
}

// assembled is the latest result that holds every stage as it is verified now.
func (d *draft) assembled(ctx context.Context, approval *build.Approval, graph []build.Node) string {
	for _, rec := range slices.Backward(d.history.Under(approval)) {
		lacks := func(n build.Node) bool {
			return n.State != build.StageVerified || !d.Source.Descends(ctx, rec.Commit, n.Commit)
		}
		if rec.Branch != nil && !slices.ContainsFunc(graph, lacks) {
			return rec.Commit
		}
	}
	return ""
}

func (d *draft) takeBranch(ctx context.Context) (err error) {
	if d.spec.Brief == "" && len(d.Criteria) == 0 {
		return fault.Usage("there is nothing to verify against").
			Next("give a brief or a --criterion, or name a planned task with --task")
	}
	if err := d.takeCommit(ctx, d.At); err != nil {
		return err
	}
	start := &d.spec.Build.Start
	start.Commit = d.spec.Snapshot.Commit
	start.Base, _, err = d.Source.Base(ctx, d.Base, start.Commit)
	return err
}
