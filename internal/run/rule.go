package run

import (
	"fmt"
)

// Rule is one standard that the work is held to.
type Rule struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// RuleFile is a project's rules as they stood at intake.
type RuleFile struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
	Rules  []Rule `json:"rules"`
	// OutOfScope are the file's other rules, which are about no path that the analysis looks at.
	OutOfScope []Rule `json:"outOfScope,omitempty"`
}

// RulePrefix starts the id under which one of the project's rules is a criterion.
const RulePrefix = "rule:"

// RuleCriteria gives the project's rules the ids that they have as criteria.
func RuleCriteria(rules []Rule) []Rule {
	var criteria []Rule
	for _, rule := range rules {
		criteria = append(criteria, Rule{ID: RulePrefix + rule.ID, Text: rule.Text})
	}
	return criteria
}

// Numbered gives the user's criteria their ids.
func Numbered(criteria []string) []Rule {
	var rules []Rule
	for i, criterion := range criteria {
		rules = append(rules, Rule{ID: fmt.Sprint("c", i+1), Text: criterion})
	}
	return rules
}

// RuleStatus says whether a rule holds.
type RuleStatus string

// The statuses of a rule.
const (
	RuleSatisfied     RuleStatus = "satisfied"
	RuleFailed        RuleStatus = "failed"
	RuleUnverified    RuleStatus = "unverified"
	RuleNotApplicable RuleStatus = "not_applicable"
)

// Assessment is one seat's view of one rule.
type Assessment struct {
	ID       string         `json:"id"`
	Worker   string         `json:"worker,omitempty"`
	Status   RuleStatus     `json:"status"`
	Reason   string         `json:"reason"`
	Evidence List[Evidence] `json:"evidence"`
}

// Ruling is a rule with its outcome.
type Ruling struct {
	Rule
	Status      RuleStatus       `json:"status"`
	Assessments List[Assessment] `json:"assessments"`
}
