package activities

import (
	"slices"

	"github.com/synod/synod/internal/agent/prompt"
	"github.com/synod/synod/internal/analysis/memory"
	"github.com/synod/synod/internal/run"
)

// addLearned gives an analyser or a voter the past of the paths at hand, the rules, and the results of the checks.
func (c *call) addLearned(data *prompt.Data) (err error) {
	votes := c.Key.Kind == run.KindReverify
	if !votes && !c.Key.Kind.Analyses() {
		return nil
	}
	if c.spec.Rules != nil {
		data.Rules = c.spec.Rules.Rules
	}
	if known := c.spec.Memory; known != nil { // an earlier release has frozen none, and its calls get all dismissals
		data.Dismissals, data.OtherDismissals = known.Dismissals, known.OtherDismissals
		data.PastFindings = known.PastFindings
	}
	if votes {
		claims := slices.Clone(data.Findings)
		if data.Finding != nil {
			claims = append(claims, *data.Finding)
		}
		data.PastFindings = memory.ForVoter(data.PastFindings, claims)
	}
	data.Linters, err = linterTexts(c.folder, c.spec)
	return err
}

// rulesOfBuild are all the project's rules, since a writer may touch any path.
// A verifier gets those that it is to judge.
func (c *call) rulesOfBuild(criteria []run.Rule) []run.Rule {
	return slices.DeleteFunc(slices.Clone(c.spec.Build.ProjectRules()), func(rule run.Rule) bool {
		asked := slices.ContainsFunc(criteria, func(c run.Rule) bool { return c.ID == run.RulePrefix+rule.ID })
		return c.Key.Kind == run.KindVerify && !asked
	})
}
