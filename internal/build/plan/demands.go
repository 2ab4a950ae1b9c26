package plan

import (
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

// Demands lists the checks and criteria for a commit: those of one stage, or those of the result.
// The starting commit is held to the configured checks alone.
func Demands(
	spec *frozen.Spec, option build.Option, purpose build.Purpose, stageID string,
) ([]build.Check, []run.Rule) {
	checks := slices.Clone(spec.Build.Checks)
	if purpose == build.OfBaseline {
		return checks, nil
	}
	stages, whole := Judged(spec, option, purpose, stageID)
	var criteria []run.Rule
	for _, stage := range stages {
		criteria = append(criteria, stage.Rules()...)
		for _, command := range stage.Checks {
			// A stage may name a configured check, and then gets it whatever its paths say.
			if i := slices.IndexFunc(checks, func(c build.Check) bool { return c.Run == command || c.Name == command }); i >= 0 {
				checks[i].Paths = nil
			} else {
				checks = append(checks, build.Check{Run: command})
			}
		}
	}
	for _, retest := range spec.Build.Retests {
		checks = append(checks, retest.Check())
	}
	// A revision's are those that its pull request has met. They hold the brief if that had to be met whole.
	revises := spec.Revision() != nil
	if purpose == build.OfResult || revises {
		criteria = append(criteria, spec.Build.Criteria...)
	}
	if whole && spec.Brief != "" && !revises {
		criteria = append(criteria, run.Rule{ID: build.BriefCriterion, Text: "The work does all that the brief asks."})
	}
	return checks, append(criteria, run.RuleCriteria(spec.Build.ProjectRules())...)
}

// Judged lists the stages that a commit is held to, and reports whether it is judged as the plan's whole result.
func Judged(
	spec *frozen.Spec, option build.Option, purpose build.Purpose, stageID string,
) (stages []build.Stage, whole bool) {
	if purpose == build.OfResult {
		stageID = spec.Build.Only
	}
	var group []string
	if purpose == build.OfResult && len(spec.Policy.Group) < len(option.Stages) {
		group = spec.Policy.Group
	}
	for _, stage := range option.Stages {
		if (stageID == "" || stage.ID == stageID) && (len(group) == 0 || slices.Contains(group, stage.ID)) {
			stages = append(stages, stage)
		}
	}
	return stages, stageID == "" && len(group) == 0
}

// Commands lists what the checks run.
func Commands(checks []build.Check) []string {
	commands := make([]string, len(checks))
	for i, check := range checks {
		commands[i] = check.Run
	}
	return commands
}
