package plan

import (
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// Objections are what earlier runs hold against one tree.
type Objections struct {
	// Criteria have the ids that they have now.
	Criteria []build.Criterion
	Findings []run.Member
}

// ObjectionsTo picks those that concern a tree that is now held to these criteria.
func ObjectionsTo(rejections []build.Rejection, tree string, criteria []run.Rule) Objections {
	var objections Objections
	for _, rejection := range rejections {
		if tree == "" || rejection.Tree != tree {
			continue
		}
		objections.Findings = append(objections.Findings, rejection.Findings...)
		for _, failed := range rejection.Criteria {
			rule, asked := sameCriterion(criteria, failed.Rule)
			if asked && failed.Waiver == "" && !slices.Contains(objections.IDs(), rule.ID) {
				failed.Rule = rule
				objections.Criteria = append(objections.Criteria, failed)
			}
		}
	}
	return objections
}

// sameCriterion goes by the text, since another plan may give it another id.
func sameCriterion(criteria []run.Rule, wanted run.Rule) (run.Rule, bool) {
	if slices.Contains(criteria, wanted) {
		return wanted, true
	}
	for _, criterion := range criteria {
		if criterion.Text == wanted.Text {
			return criterion, true
		}
	}
	return run.Rule{}, false
}

// IDs lists the words by which they can be waived.
func (o Objections) IDs() []string {
	var ids []string
	for _, criterion := range o.Criteria {
		ids = append(ids, criterion.ID)
	}
	for _, finding := range o.Findings {
		ids = append(ids, finding.ID)
	}
	return ids
}
