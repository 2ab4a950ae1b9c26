// Package supervise has the data of a supervised run, in which one executor works in turns against a contract.
// Its sub-package journal has the rules for what the run remembers from turn to turn.
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package supervise

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// ObjectiveCriterion is the id under which an audit judges the objective beside the user's criteria.
const ObjectiveCriterion = "objective"

// Contract is what a supervised run must achieve. Its digest names it, and only the user amends it.
type Contract struct {
	Objective string                `json:"objective"`
	Criteria  run.List[run.Rule]    `json:"criteria"`
	Checks    run.List[build.Check] `json:"checks"`
	Rules     run.List[run.Rule]    `json:"rules"`
}

// Demands lists the checks, and all that an audit must find satisfied.
func (c Contract) Demands() ([]build.Check, []run.Rule) {
	criteria := slices.Clone(c.Criteria)
	if len(criteria) == 0 {
		criteria = run.Numbered([]string{c.Objective})
	}
	if !slices.ContainsFunc(criteria, func(r run.Rule) bool { return r.Text == c.Objective }) {
		criteria = append(criteria, run.Rule{ID: ObjectiveCriterion, Text: c.Objective})
	}
	return slices.Clone(c.Checks), append(criteria, run.RuleCriteria(c.Rules)...)
}

// Amended is the contract after an amendment.
func (c Contract) Amended(a control.Amend) Contract {
	c.Objective = cmp.Or(a.Objective, c.Objective)
	if len(a.Criteria) > 0 {
		c.Criteria = run.Numbered(a.Criteria)
	}
	if len(a.Rules) > 0 {
		c.Rules = a.Rules
	}
	if len(a.Checks) > 0 {
		configured := slices.DeleteFunc(slices.Clone(c.Checks), func(k build.Check) bool { return k.Name == "" })
		c.Checks = build.WithCommands(configured, a.Checks)
	}
	return c
}
