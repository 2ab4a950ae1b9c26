package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// RulePrefix starts the id under which one of the project's rules is a criterion.
const RulePrefix = "rule:"

// ObjectiveCriterion is the id under which an audit judges the objective beside the user's criteria.
const ObjectiveCriterion = "objective"

// Contract is what a supervised run must achieve. Its digest names it, and only the user amends it.
type Contract struct {
	Objective string      `json:"objective"`
	Criteria  List[Rule]  `json:"criteria"`
	Checks    List[Check] `json:"checks"`
	Rules     List[Rule]  `json:"rules"`
}

// Numbered gives the user's criteria their ids.
func Numbered(criteria []string) []Rule {
	var rules []Rule
	for i, criterion := range criteria {
		rules = append(rules, Rule{ID: fmt.Sprint("c", i+1), Text: criterion})
	}
	return rules
}

// Demands lists the checks, and all that an audit must find satisfied.
func (c Contract) Demands() ([]Check, []Rule) {
	criteria := slices.Clone(c.Criteria)
	if len(criteria) == 0 {
		criteria = Numbered([]string{c.Objective})
	}
	if !slices.ContainsFunc(criteria, func(r Rule) bool { return r.Text == c.Objective }) {
		criteria = append(criteria, Rule{ID: ObjectiveCriterion, Text: c.Objective})
	}
	return slices.Clone(c.Checks), append(criteria, RuleCriteria(c.Rules)...)
}

// RuleCriteria gives the project's rules the ids that they have as criteria.
func RuleCriteria(rules []Rule) []Rule {
	var criteria []Rule
	for _, rule := range rules {
		criteria = append(criteria, Rule{ID: RulePrefix + rule.ID, Text: rule.Text})
	}
	return criteria
}

// Amend is the payload of SignalAmend. What it leaves out stays as it is.
type Amend struct {
	Expectation
	Objective string   `json:"objective,omitempty"`
	Criteria  []string `json:"criteria,omitempty"`
	// Checks replace those that the user added to the configured ones.
	Checks []string `json:"checks,omitempty"`
	Rules  []Rule   `json:"rules,omitempty"`
}

// Validate says why an amendment cannot be taken, if it cannot.
func (a Amend) Validate() error {
	texts := slices.Concat(a.Criteria, a.Checks)
	for _, rule := range a.Rules {
		texts = append(texts, rule.ID, rule.Text)
	}
	if a.Objective != "" {
		texts = append(texts, a.Objective)
	}
	if len(texts) == 0 {
		return errors.New("the amendment changes nothing")
	}
	whole := ""
	for _, text := range texts {
		if err := CheckText("amendment's objective, criterion, check or rule", text); err != nil {
			return err
		}
		whole += text
	}
	return CheckText("amendment", whole)
}

// Amended is the contract after an amendment.
func (c Contract) Amended(a Amend) Contract {
	c.Objective = cmp.Or(a.Objective, c.Objective)
	if len(a.Criteria) > 0 {
		c.Criteria = Numbered(a.Criteria)
	}
	if len(a.Rules) > 0 {
		c.Rules = a.Rules
	}
	if len(a.Checks) > 0 {
		c.Checks = WithCommands(slices.DeleteFunc(slices.Clone(c.Checks), func(k Check) bool { return k.Name == "" }), a.Checks)
	}
	return c
}

// WithCommands adds a check for each command that none runs yet.
func WithCommands(checks []Check, commands []string) []Check {
	for _, command := range commands {
		if !slices.ContainsFunc(checks, func(k Check) bool { return k.Run == command }) {
			checks = append(checks, Check{Run: command})
		}
	}
	return checks
}
