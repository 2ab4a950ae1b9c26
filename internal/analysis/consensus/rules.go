package consensus

import (
	"slices"
	"strings"

	"github.com/synod/synod/internal/run"
)

// RuleStatus settles one rule. A failure needs a quote that checks out; an alleged
// failure without one still keeps the rule from passing.
func RuleStatus(assessments []run.Assessment) run.RuleStatus {
	said := func(status run.RuleStatus, backed func(run.Assessment) bool) bool {
		return slices.ContainsFunc(assessments, func(a run.Assessment) bool { return a.Status == status && backed(a) })
	}
	quoted := func(a run.Assessment) bool { return len(run.Checked(a.Evidence)) > 0 }
	switch {
	case said(run.RuleFailed, quoted):
		return run.RuleFailed
	case said(run.RuleFailed, func(run.Assessment) bool { return true }):
		return run.RuleUnverified
	case said(run.RuleSatisfied, func(a run.Assessment) bool { return len(a.Evidence) == 0 || quoted(a) }):
		return run.RuleSatisfied
	case said(run.RuleNotApplicable, func(a run.Assessment) bool { return strings.TrimSpace(a.Reason) != "" }):
		return run.RuleNotApplicable
	default:
		return run.RuleUnverified
	}
}
