package intake

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/task"
	"github.com/synod/synod/internal/text"
)

// inputObjective is the brief of a run that was given only inputs.
const inputObjective = "Do what the input asks."

// OwnBudget says which limits were given for this very run. They count from zero.
type OwnBudget struct{ USD, Tokens bool }

func (d *draft) plans() bool { return d.spec.RunType().Plans }

// underPlan reports whether the run works on the task's approved plan.
func (d *draft) underPlan() bool {
	return d.spec.RunType().UnderPlan && d.history.Approval() != nil
}

// takeTerms holds the run to what its task's plan is held to, and to what the request adds.
func (d *draft) takeTerms(ctx context.Context) error {
	hasThoseOfPull := d.Type == run.TypeRevise || d.Type == run.TypeFollow
	if d.spec.RunType().ChecksOnly() || hasThoseOfPull {
		return nil
	}
	if err := d.readTerms(ctx); err != nil {
		return err
	}
	d.carryBrief()
	d.carryChecks()
	d.carryBudget()
	d.carryProof()
	if err := d.carryRules(); err != nil {
		return err
	}
	if d.plans() {
		for _, criterion := range d.Criteria {
			d.terms.AddCriterion(criterion, "")
		}
		d.spec.Build.Criteria = d.terms.CriteriaFor(nil)
	}
	d.carryWaivers()
	return nil
}

func (d *draft) readTerms(ctx context.Context) (err error) {
	approval := d.history.Approval()
	if approval == nil {
		return nil
	}
	// Unrelated repositories of one name share their task keys.
	if _, related := d.Source.Lookup(ctx, approval.Base); !related && !d.underPlan() {
		return nil
	}
	d.terms, err = task.In(d.Home, d.spec.Repository).Terms(d.history)
	if err != nil {
		return err
	}
	d.terms.Checks, err = d.concealCarried(ctx, d.terms.Checks)
	return err
}

// carryBrief goes by the plan's brief, since any run in between can have replaced the task's.
func (d *draft) carryBrief() {
	switch {
	case d.underPlan():
		d.terms.AddBrief(strings.TrimSpace(text.Uncoloured(d.Brief)))
		d.spec.Brief = d.terms.Brief
	case d.plans() && d.spec.Brief == "" && d.Plan == nil:
		d.spec.Brief = inputObjective
	}
}

// carryChecks gives a new plan only the checks that the user added, and none if they name others now.
func (d *draft) carryChecks() {
	buildSpec := d.spec.Build
	if d.plans() {
		d.terms.Checks = slices.DeleteFunc(d.terms.Checks, func(c build.Check) bool { return c.Name != "" })
	}
	var carried []string
	for _, check := range d.terms.Checks {
		if !slices.ContainsFunc(buildSpec.Checks, func(c build.Check) bool { return c.Run == check.Run }) {
			carried = append(carried, strconv.Quote(text.Line(check.Run)))
		}
	}
	switch {
	case len(carried) == 0:
	case d.plans() && len(d.Checks) > 0:
		d.note("Your --check replaces these checks of the task's last plan: %s.", strings.Join(carried, "; "))
		return
	default:
		d.note("These checks come with the task's plan, and only `synod waive` can set one aside: %s.",
			strings.Join(carried, "; "))
	}
	d.terms.AddChecks(buildSpec.Checks)
	buildSpec.Checks = d.terms.Checks
}

// carryRules reads the project's file only if the plan did not put another in its place.
func (d *draft) carryRules() error {
	if err := d.takeRulesOfFindings(); err != nil {
		return err
	}
	ownFile := d.terms.Rules != nil && d.terms.Rules.Path != config.ProjectPath(config.RulesFile)
	if d.plans() && (d.Rules != nil || !ownFile) {
		d.terms.Rules = nil
		ownFile = false
	}
	if d.Rules != nil || !ownFile {
		if err := d.readRules(); err != nil {
			return err
		}
	}
	d.terms.AddRules(d.spec.Rules)
	d.spec.Build.Rules = d.terms.Rules
	d.spec.Rules = nil
	return nil
}

func (d *draft) carryBudget() {
	planned := d.terms.Budget
	limit, taken := &d.spec.Policy.Budget, &d.spec.Build.Budget
	if planned.Limit.USD > 0 && !d.OwnBudget.USD {
		limit.USD = planned.Limit.USD
		taken.Limit.USD, taken.Spent.USD = planned.Limit.USD, planned.Spent.USD
		d.note("The budget comes with the task's plan: earlier runs have spent $%.4g of $%.4g.",
			planned.Spent.USD, planned.Limit.USD)
	}
	if planned.Limit.Tokens > 0 && !d.OwnBudget.Tokens {
		limit.Tokens = planned.Limit.Tokens
		taken.Limit.Tokens, taken.Spent.Tokens = planned.Limit.Tokens, planned.Spent.Tokens
		d.note("The budget comes with the task's plan: earlier runs have spent %d of %d tokens.",
			planned.Spent.Tokens, planned.Limit.Tokens)
	}
	if taken.Set() {
		taken.Unknown = planned.Unknown
	}
}

// carryProof lets only a new plan drop the demand for a proof.
func (d *draft) carryProof() {
	carried := d.terms.RequireProof && !d.plans()
	if carried && !d.Config.RequireProof && d.spec.RunType().HasRole(run.Executor) {
		d.note("--require-proof comes with the task's plan, and only `synod waive RUN %s` can set it aside.", build.ProofID)
	}
	d.spec.Policy.RequireProof = d.Config.RequireProof || carried
}

// carryWaivers keeps the waivers of the checks and criteria that a run takes over from an earlier plan.
func (d *draft) carryWaivers() {
	buildSpec := d.spec.Build
	var ids []string
	if !d.plans() {
		ids = append(ids, build.ProofID)
	}
	for _, check := range buildSpec.Checks {
		ids = append(ids, check.ID())
	}
	for _, criterion := range slices.Concat(buildSpec.Criteria, run.RuleCriteria(buildSpec.ProjectRules())) {
		ids = append(ids, criterion.ID)
	}
	for _, waiver := range d.terms.Waivers {
		if waiver.Stage == "" && slices.Contains(ids, waiver.ID) {
			buildSpec.Start.Waivers = append(buildSpec.Start.Waivers, waiver)
		}
	}
}

// takeCriteria gives a final verification of some stages, or else of all, the user's criteria for those.
func (d *draft) takeCriteria(stages []string) {
	buildSpec := d.spec.Build
	if len(stages) == len(buildSpec.Start.Stages) {
		stages = nil
	}
	buildSpec.Criteria = d.terms.CriteriaFor(stages)
	for _, criterion := range d.Criteria {
		rule := d.terms.AddCriterion(criterion, buildSpec.Only)
		if !slices.Contains(buildSpec.Criteria, rule) {
			buildSpec.Criteria = append(buildSpec.Criteria, rule)
		}
	}
}
