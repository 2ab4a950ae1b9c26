package intake

import (
	"context"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/secret"
	"github.com/synod/synod/internal/task"
)

// takeBuiltStages offers a new plan the stages that the task's earlier plans have had verified.
func (d *draft) takeBuiltStages(ctx context.Context) error {
	if !d.plans() || d.spec.Policy.After != "" { // it is not known yet what the awaited result will hold
		return nil
	}
	built := d.task.Built(d.history)
	for _, entry := range built {
		option, err := d.Home.Run(entry.Approval.Run).Option(entry.Approval)
		if err != nil {
			d.note("Stage %s of the task cannot be kept, since its plan cannot be read: %v.", entry.ID, err)
			continue
		}
		if !d.canKeep(ctx, entry.StageRecord) {
			continue
		}
		earlier := build.EarlierStage{Record: entry.StageRecord}
		earlier.Stage, _ = option.Stage(entry.ID)
		if earlier.Recheck, err = d.whyRecheck(ctx, entry.StageRecord, built); err != nil {
			return err
		}
		d.spec.Build.Earlier = append(d.spec.Build.Earlier, earlier)
	}
	return secret.Within(d.secrets.Known, &d.spec.Build.Earlier)
}

// canKeep reports whether a stage's commit is there, is still missing from the starting commit, and is allowed.
func (d *draft) canKeep(ctx context.Context, stage build.StageRecord) bool {
	start := d.spec.Snapshot.Commit
	changed, err := d.Source.Changed(ctx, stage.Base, stage.Commit)
	if err != nil {
		return false
	}
	if _, related := d.Source.ForkPoint(ctx, start, stage.Commit); !related {
		return false
	}
	if d.Source.Holds(ctx, start, stage.Base, stage.Commit) != "" {
		return false
	}
	if slices.ContainsFunc(changed, func(path string) bool { return pathglob.Matches(d.spec.Build.Protect, path) }) {
		d.note("Stage %s of run %s is not kept, since it changes a protected path.", stage.ID, stage.Run)
		return false
	}
	if len(d.spec.Seats.In(run.TestWriter)) > 0 && !d.hadTestWriter(stage.Run) {
		d.note("Stage %s of run %s is not kept, since its acceptance tests must be written first.", stage.ID, stage.Run)
		return false
	}
	verifiers := d.spec.Seats.Besides(run.Executor)
	outsiders := task.Outsiders(d.spec.Seats.In(run.Worker), d.history.Authors([]string{stage.ID}))
	independent := func(seat run.Seat) bool { return slices.Contains(outsiders.Names(), seat.Name) }
	if !slices.ContainsFunc(verifiers, independent) {
		d.note("Stage %s of run %s is not kept, since only its author would verify it.", stage.ID, stage.Run)
		return false
	}
	return true
}

func (d *draft) hadTestWriter(id string) bool {
	return slices.ContainsFunc(d.history, func(r *record.Record) bool {
		return r.ID == id && len(r.Seats.In(run.TestWriter)) > 0
	})
}

// whyRecheck says why the verdict on a stage does not hold for this run, if it does not.
func (d *draft) whyRecheck(ctx context.Context, stage build.StageRecord, built []task.BuiltStage) (string, error) {
	then, err := d.Home.Run(stage.Run).Spec()
	if err != nil {
		return "", err
	}
	switch {
	case !d.startsAsBefore(ctx, stage, built):
		return "the code under it has changed", nil
	case stage.RestsOnWaiver(), d.spec.Policy.RequireProof && d.waivedProof(stage):
		return "it passed with a waiver", nil
	default:
		return addedDemand(then, d.spec), nil
	}
}

func (d *draft) waivedProof(stage build.StageRecord) bool {
	_, waived := run.Waived(d.history.Waivers(), stage.ID, build.ProofID)
	return waived
}

func (d *draft) startsAsBefore(ctx context.Context, stage build.StageRecord, built []task.BuiltStage) bool {
	if len(stage.DependsOn) == 0 {
		return stage.Base == d.spec.Snapshot.Commit
	}
	for _, id := range stage.DependsOn {
		i := slices.IndexFunc(built, func(b task.BuiltStage) bool { return b.ID == id })
		if i < 0 || !d.Source.Descends(ctx, stage.Base, built[i].Commit) {
			return false
		}
		if len(stage.DependsOn) == 1 && stage.Base != built[i].Commit {
			return false
		}
	}
	return true
}

// addedDemand names something that a run asks of every stage, and that an earlier one did not.
func addedDemand(then, now *frozen.Spec) string {
	newCheck := func(check build.Check) bool {
		return !slices.ContainsFunc(then.Build.Checks, func(old build.Check) bool {
			return old.Run == check.Run && slices.Equal(old.Paths, check.Paths)
		})
	}
	newRule := func(rule run.Rule) bool { return !slices.Contains(then.Build.ProjectRules(), rule) }
	switch {
	case slices.ContainsFunc(now.Build.Checks, newCheck):
		return "a check is new"
	case slices.ContainsFunc(now.Build.ProjectRules(), newRule):
		return "a rule is new"
	case now.Build.Hooks != "" && then.Build.Hooks == "":
		return "the commit hooks are new"
	case now.Policy.RequireProof && !then.Policy.RequireProof:
		return "a proof is required now"
	default:
		return ""
	}
}

// carryKept gives a run that builds stages the earlier work that their plan was approved with.
func (d *draft) carryKept(ctx context.Context) error {
	buildSpec := d.spec.Build
	planned, err := d.Home.Run(buildSpec.Start.Approval.Run).Spec()
	if err != nil {
		return err
	}
	for i := range buildSpec.Start.Stages {
		node := &buildSpec.Start.Stages[i]
		if node.Kept == nil || node.Run != d.spec.ID {
			continue
		}
		begun := slices.ContainsFunc(buildSpec.Built, func(s build.StageRecord) bool {
			return s.ID == node.ID && s.Commit != ""
		})
		earlier, found := build.FindEarlier(planned.Build.Earlier, node.ID)
		if begun || node.Commit != "" || !found || !d.Source.Has(ctx, node.Kept.Commit) {
			node.Kept = nil
			continue
		}
		buildSpec.Earlier = append(buildSpec.Earlier, earlier)
	}
	return nil
}

// authorsOfKept are the authors of those stages, of the named ones or else of all, that the plan has taken over.
func (d *draft) authorsOfKept(stages []string) run.Seats {
	approval := d.history.Approval()
	if approval == nil {
		return nil
	}
	var authors run.Seats
	for _, node := range approval.Graph {
		if node.Kept != nil && (len(stages) == 0 || slices.Contains(stages, node.ID)) {
			authors = append(authors, d.history.Authors([]string{node.ID})...)
		}
	}
	return authors
}
