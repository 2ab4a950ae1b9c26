package intake

import (
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/text"
)

// carryTerms holds the revision to all that the pull request was held to. Those terms are read from the run that
// pushed it last, which has carried them in its turn. The task's plan may be another by now.
func (r *reviser) carryTerms(ctx context.Context) error {
	buildSpec := r.spec.Build
	r.spec.Brief = ""
	r.spec.Policy.RequireProof = r.Config.RequireProof
	buildSpec.Start.Waivers = slices.DeleteFunc(r.runs.Waivers(), func(w run.Waiver) bool { return w.Stage != "" })
	if r.previous != nil {
		if err := r.takePrevious(ctx); err != nil {
			return err
		}
	}
	r.terms.AddChecks(buildSpec.Checks)
	buildSpec.Checks = r.terms.Checks
	for i := range buildSpec.Checks { // a revision's diff says nothing of the paths that the pull request touches
		buildSpec.Checks[i].Paths = nil
	}
	return r.carryRules()
}

func (r *reviser) takePrevious(ctx context.Context) error {
	buildSpec := r.spec.Build
	before, err := r.Home.Run(r.previous.ID).Spec()
	if err != nil {
		return err
	}
	checks, criteria, err := r.demandsOfPrevious(before)
	if err != nil {
		return err
	}
	checks = slices.DeleteFunc(checks, func(c build.Check) bool { return c.Hook })
	r.terms.Checks, err = r.concealCarried(ctx, checks)
	if err != nil {
		return err
	}
	r.terms.AddRules(before.Build.Rules)
	if supervision := r.previous.Supervision; supervision != nil && len(supervision.Contract.Rules) > 0 {
		r.terms.AddRules(&run.RuleFile{Path: config.ProjectPath(config.RulesFile), Rules: supervision.Contract.Rules})
	}
	r.spec.Brief = before.Brief
	r.spec.Policy.RequireProof = r.spec.Policy.RequireProof || before.Policy.RequireProof
	buildSpec.Criteria = r.lasting(criteria)
	buildSpec.Protect = text.Union(before.Build.Protect, buildSpec.Protect)
	buildSpec.FrozenTests = slices.Concat(before.Build.FrozenTests, frozenTestsOf(r.previous))
	if r.revision.Continues != "" && r.previous.Handoff.Revises() {
		r.revision.Replies = slices.Clone(r.previous.Handoff.Revision.Replies)
	}
	return r.carryPlanBudget()
}

func (r *reviser) demandsOfPrevious(before *frozen.Spec) ([]build.Check, []run.Rule, error) {
	if supervision := r.previous.Supervision; supervision != nil {
		checks, criteria := supervision.Contract.Demands()
		return checks, criteria, nil
	}
	option, err := r.Home.Run(r.previous.ID).Option(r.previous.Plan.Approval)
	if err != nil {
		return nil, nil, err
	}
	checks, criteria := plan.Demands(before, option, build.OfResult, "")
	return checks, criteria, nil
}

// lasting drops the criteria that only their own run could judge, and the rules, which are carried as rules.
func (r *reviser) lasting(criteria []run.Rule) []run.Rule {
	var passing []string
	if r.previous.Handoff.Revises() {
		passing = r.previous.Handoff.Revision.Transient
	}
	return slices.DeleteFunc(criteria, func(c run.Rule) bool {
		return slices.Contains(passing, c.ID) || strings.HasPrefix(c.ID, run.RulePrefix)
	})
}

// frozenTestsOf lists the acceptance tests that a run has added to its pull request, unless the user released them.
func frozenTestsOf(r *record.Record) []build.Acceptance {
	var suites []build.Acceptance
	add := func(suite *build.Acceptance) {
		if suite != nil && len(suite.Files) > 0 && suite.Released == "" {
			suites = append(suites, *suite)
		}
	}
	if r.Supervision != nil {
		add(r.Supervision.Acceptance)
	}
	for _, stage := range r.Stages {
		if slices.Contains(r.Handoff.Stages, stage.ID) {
			add(stage.Acceptance)
		}
	}
	return suites
}

// carryPlanBudget charges the revision to the budget of the task's plan, if the pull request is that plan's.
func (r *reviser) carryPlanBudget() error {
	isOrigin := func(rec *record.Record) bool { return rec.ID == r.revision.Origin }
	if !slices.ContainsFunc(r.history.Under(r.history.Approval()), isOrigin) {
		return nil
	}
	planned, err := task.In(r.Home, r.spec.Repository).Terms(r.history)
	if err != nil {
		return err
	}
	r.terms.Budget = planned.Budget
	r.carryBudget()
	return nil
}
