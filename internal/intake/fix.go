package intake

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

// checkFix refuses a fix that names no run.
func (r Request) checkFix() error {
	if r.Type == run.TypeFix && r.FixOf == nil {
		return fault.Usage("a fix is about the findings of a run").Next("use `synod fix RUN`")
	}
	return nil
}

// takeFindings makes a plan of one stage, whose criteria are that the findings no longer hold.
func (d *draft) takeFindings(ctx context.Context) error {
	if err := d.leaveOutAccepted(); err != nil {
		return err
	}
	if err := d.Source.Recover(ctx, d.Home.Run(d.FixOf.ID)); err != nil {
		return err
	}
	if err := d.chooseFixStart(ctx); err != nil {
		return err
	}
	if err := d.takeRetests(ctx); err != nil {
		return err
	}
	title := "Fix the findings of " + d.FixOf.Title + " " + d.FixOf.ID
	stage := build.Stage{ID: run.TypeFix, Title: title, Paths: []string{"**"}}
	if len(d.Findings) == 1 {
		stage.Title = "Fix: " + d.Findings[0].Title
	}
	for _, finding := range d.Findings {
		stage.Goal += "- " + finding.Title + "\n"
		stage.Criteria = append(stage.Criteria, criterionFor(finding))
	}
	option := build.Option{ID: run.TypeFix, Stages: []build.Stage{stage}}
	fixPlan := build.Plan{Summary: stage.Title + ".", Options: []build.Option{option}}
	if problems := plan.Problems(fixPlan); len(problems) > 0 {
		return fault.Usage("%s", problems[0]).Next("name fewer findings")
	}
	// These come after the check, since a plan of many stages has more criteria than one stage may.
	fixPlan.Options[0].Stages[0].Criteria = text.Union(stage.Criteria, d.criteriaOfBuild())
	file, err := store.PutByContent(d.folder, store.PlansDir, fixPlan)
	if err != nil {
		return err
	}
	start := &d.spec.Build.Start
	start.Approval = &build.Approval{
		Run: d.spec.ID, Digest: file.Digest, Option: run.TypeFix, Base: d.spec.Snapshot.Commit, At: d.spec.CreatedAt,
		Plan: file, Graph: fixPlan.Options[0].Graph(),
	}
	start.Stages = []build.Node{{ID: stage.ID, State: build.StagePending, Run: d.spec.ID}}
	return nil
}

func criterionFor(finding run.Statement) string {
	return fmt.Sprintf("Finding %s no longer holds: %s", finding.ID, finding.Describe())
}

// leaveOutAccepted drops the findings that the user has dismissed since their run, or waived in an earlier fix.
// The agents are given the dismissals, except those of findings that the user now asks to have fixed.
func (d *draft) leaveOutAccepted() error {
	judged, err := d.Home.Run(d.FixOf.ID).Spec()
	if err != nil {
		return err
	}
	dismissals, err := d.project.Dismissals()
	if err != nil {
		return err
	}
	var wanted []run.Statement
	for _, finding := range d.Findings {
		names := func(dismissal analysis.Dismissal) bool {
			return dismissal.ID == finding.ID && dismissal.Title == finding.Title
		}
		// A dismissal that the run knew of, and that did not cover the finding then, has lapsed.
		holds := func(dismissal analysis.Dismissal) bool {
			return names(dismissal) && !slices.ContainsFunc(judged.Dismissals, dismissal.Same)
		}
		accepted := slices.ContainsFunc(dismissals, holds) || d.history.HasWaived(criterionFor(finding))
		if accepted && !d.FindingsNamed {
			d.note("Finding %s is left out, since you have dismissed or waived it.", finding.ID)
			continue
		}
		wanted = append(wanted, finding)
		dismissals = slices.DeleteFunc(dismissals, names)
	}
	if len(wanted) == 0 {
		return fault.Usage("you have dismissed or waived every finding of run %s", d.FixOf.ID).
			Next("name a finding by its id to fix it all the same")
	}
	d.Findings = wanted
	d.spec.Dismissals = dismissals
	return nil
}

// takeRulesOfFindings holds a fix to the --rules of the run whose findings it takes.
func (d *draft) takeRulesOfFindings() error {
	if d.FixOf == nil || d.Rules != nil {
		return nil
	}
	judged, err := d.Home.Run(d.FixOf.ID).Spec()
	if err != nil {
		return err
	}
	rules := judged.Rules
	if judged.Build != nil {
		rules = judged.Build.Rules
	}
	if rules != nil && rules.Path != config.ProjectPath(config.RulesFile) {
		d.terms.AddRules(rules.Whole())
	}
	return nil
}

// fixesBuild reports whether the run is a fix of what another has built or verified.
func (d *draft) fixesBuild() bool { return d.FixOf != nil && d.FixOf.Commit != "" }

// criteriaOfBuild are what the work that is being fixed had to meet. A fix must not get rid of a finding at their cost.
func (d *draft) criteriaOfBuild() []string {
	if !d.fixesBuild() {
		return nil
	}
	criteria := slices.Clone(d.FixOf.Criteria)
	for _, stage := range d.FixOf.Stages {
		if stage.State == build.StageVerified {
			criteria = append(criteria, stage.Criteria...)
		}
	}
	var texts []string
	for _, criterion := range criteria {
		switch {
		case criterion.Waiver != "", strings.HasPrefix(criterion.ID, run.RulePrefix): // carryRules adds the rules
		case criterion.ID == build.BriefCriterion:
			texts = append(texts, "The work still does all that this brief asks:\n"+d.FixOf.Brief)
		default:
			texts = append(texts, criterion.Text)
		}
	}
	return texts
}

// takeChecksOfFixedRun holds the fix of a build to the checks that the build's work was held to.
func (d *draft) takeChecksOfFixedRun(ctx context.Context) error {
	if !d.fixesBuild() {
		return nil
	}
	folder := d.Home.Run(d.FixOf.ID)
	built, err := folder.Spec()
	if err != nil {
		return err
	}
	checks := built.Build.Checks
	if d.FixOf.Supervision != nil {
		checks = d.FixOf.Supervision.Contract.Checks
	}
	if d.FixOf.Plan != nil {
		option, err := folder.Option(d.FixOf.Plan.Approval)
		if err != nil {
			return err
		}
		option.Stages = slices.DeleteFunc(option.Stages, func(stage build.Stage) bool { return !isBuilt(d.FixOf, stage.ID) })
		checks, _ = plan.Demands(built, option, build.OfResult, "")
	}
	checks = slices.DeleteFunc(slices.Concat(checks, acceptanceChecksOf(d.FixOf)), func(check build.Check) bool {
		_, waived := run.Waived(d.FixOf.Waivers, "", check.ID())
		return waived || build.IsRetest(check.ID()) // takeRetests carries those over
	})
	checks, err = d.concealCarried(ctx, checks)
	if err != nil {
		return err
	}
	d.spec.Build.Checks = build.WithCommands(d.spec.Build.Checks, plan.Commands(checks))
	return nil
}

func isBuilt(r *record.Record, stage string) bool {
	return slices.ContainsFunc(r.Stages, func(s build.StageRecord) bool {
		return s.ID == stage && s.State == build.StageVerified
	})
}
