package intake

import (
	"context"
	"fmt"
	"slices"

	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

// takeFindings makes a plan of one stage, whose criteria are that the findings no longer hold.
func (d *draft) takeFindings(ctx context.Context) error {
	if d.Mend == nil {
		return fault.Usage("a fix is about the findings of a run").Next("use `synod fix RUN`")
	}
	if err := d.Source.Recover(ctx, d.Home.Run(d.Mend.ID)); err != nil {
		return err
	}
	if err := d.chooseFixStart(ctx); err != nil {
		return err
	}
	stage := run.Stage{ID: run.TypeFix, Title: "Fix the findings of " + d.Mend.Title + " " + d.Mend.ID, Paths: []string{"**"}}
	if len(d.Findings) == 1 {
		stage.Title = "Fix: " + d.Findings[0].Title
	}
	for _, finding := range d.Findings {
		stage.Goal += "- " + finding.Title + "\n"
		stage.Criteria = append(stage.Criteria, fmt.Sprintf("Finding %s no longer holds: %s", finding.ID, finding.Describe()))
	}
	mending := run.Plan{Summary: stage.Title + ".", Options: []run.Option{{ID: run.TypeFix, Stages: []run.Stage{stage}}}}
	if problems := plan.Problems(mending); len(problems) > 0 {
		return fault.Usage("%s", problems[0]).Next("name fewer findings")
	}
	file, err := store.PutByContent(d.folder, store.PlansDir, mending)
	start := &d.spec.Works.Start
	start.Approval = &run.Approval{
		Run: d.spec.ID, Digest: file.Digest, Option: run.TypeFix, Base: d.spec.Snapshot.Commit, At: d.spec.CreatedAt, Plan: file, Graph: mending.Options[0].Graph(),
	}
	start.Stages = []run.Node{{ID: stage.ID, State: run.StagePending, Run: d.spec.ID}}
	return err
}

// takeRulesOfFindings holds a fix to the --rules of the run whose findings it takes.
func (d *draft) takeRulesOfFindings() error {
	if d.Mend == nil || d.Rules != nil {
		return nil
	}
	judged, err := d.Home.Run(d.Mend.ID).Spec()
	if err != nil {
		return err
	}
	rules := judged.Rules
	if judged.Works != nil {
		rules = judged.Works.Rules
	}
	if rules != nil && rules.Path != config.ProjectPath(config.RulesFile) {
		d.terms.AddRules(rules)
	}
	return nil
}

// fixesBuild reports whether the run is a fix of what another has built or verified.
func (d *draft) fixesBuild() bool { return d.Mend != nil && d.Mend.Commit != "" }

// takeChecksOfBuild holds the fix of a build to the checks that the build's work was held to.
func (d *draft) takeChecksOfBuild(ctx context.Context) error {
	if !d.fixesBuild() {
		return nil
	}
	folder := d.Home.Run(d.Mend.ID)
	built, err := folder.Spec()
	if err != nil {
		return err
	}
	checks := built.Works.Checks
	if d.Mend.Supervision != nil {
		checks = d.Mend.Supervision.Contract.Checks
	}
	if d.Mend.Plan != nil {
		option, err := folder.Option(d.Mend.Plan.Approval)
		if err != nil {
			return err
		}
		option.Stages = slices.DeleteFunc(option.Stages, func(stage run.Stage) bool { return !isBuilt(d.Mend, stage.ID) })
		checks, _ = plan.Demands(built, option, run.OfResult, "")
	}
	checks = slices.DeleteFunc(slices.Clone(checks), func(check run.Check) bool {
		_, waived := run.Waived(d.Mend.Waivers, "", check.ID())
		return waived
	})
	checks, err = d.concealCarried(ctx, checks)
	if err != nil {
		return err
	}
	d.spec.Works.Checks = run.WithCommands(d.spec.Works.Checks, plan.Commands(checks))
	return nil
}

func isBuilt(r *run.Record, stage string) bool {
	return slices.ContainsFunc(r.Stages, func(s run.StageRecord) bool { return s.ID == stage && s.State == run.StageVerified })
}
