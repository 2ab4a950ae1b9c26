// Package plan holds the rules for graphs of stages: which are valid, what may run next, and when work is proved.
//
// Workflows call it, so it does no I/O, and a change of behaviour belongs behind GetVersion.
package plan

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/pathglob"
	"github.com/synod/synod/internal/run"
)

// These limits keep a run's history within Temporal's.
const (
	MaxStages   = 50
	maxPerStage = 50
)

// The words of --stage that are no stage.
const (
	AllStages = "all"
	NextStage = "auto"
)

// An id goes into the names of branches, folders and workflows.
var idPattern = regexp.MustCompile(`^[a-zA-Z0-9][\w-]{0,39}$`)

// Problems says why a plan cannot be carried out, in words for whoever wrote it.
func Problems(p build.Plan) []string {
	if len(p.Options) == 0 {
		return []string{"the plan has no option"}
	}
	var problems, ids []string
	for _, option := range p.Options {
		if strings.TrimSpace(option.ID) == "" || slices.Contains(ids, option.ID) {
			problems = append(problems, fmt.Sprintf("each option needs an id of its own, and %q is none", option.ID))
		}
		if len(option.ID) > run.MaxName {
			problems = append(problems, fmt.Sprintf("an option's id is longer than %d bytes", run.MaxName))
		}
		ids = append(ids, option.ID)
		for _, problem := range graphProblems(option) {
			problems = append(problems, fmt.Sprintf("option %s: %s", option.ID, problem))
		}
	}
	if p.Recommended != "" && !slices.Contains(ids, p.Recommended) {
		problems = append(problems, fmt.Sprintf("the recommended option %q does not exist", p.Recommended))
	}
	return problems
}

// Choose returns the named option, or else the recommended one.
func Choose(p build.Plan, id string) (build.Option, error) {
	var ids []string
	for _, option := range p.Options {
		if option.ID == cmp.Or(id, p.Recommended, option.ID) {
			return option, nil
		}
		ids = append(ids, option.ID)
	}
	return build.Option{}, fmt.Errorf("the plan has no option %q, only %s", id, strings.Join(ids, ", "))
}

func graphProblems(option build.Option) []string {
	if len(option.Stages) == 0 || len(option.Stages) > MaxStages {
		return []string{fmt.Sprintf("it needs from 1 to %d stages", MaxStages)}
	}
	var problems []string
	graph := option.Graph()
	for i, stage := range option.Stages {
		for _, problem := range stageProblems(stage, option) {
			problems = append(problems, fmt.Sprintf("stage %s %s", stage.ID, problem))
		}
		before := Ancestors(graph, stage.ID)
		if slices.Contains(before, stage.ID) {
			problems = append(problems, fmt.Sprintf("stage %s is in a cycle of dependencies", stage.ID))
		}
		for _, other := range option.Stages[:i] {
			a, b, overlap := pathglob.Overlapping(other.Paths, stage.Paths)
			switch {
			case strings.EqualFold(other.ID, stage.ID):
				problems = append(problems, fmt.Sprintf("two stages have the id %s", stage.ID))
			case overlap && !slices.Contains(before, other.ID) && !slices.Contains(Ancestors(graph, other.ID), stage.ID):
				const clash = "stages %s and %s could run together, and their paths %s and %s overlap"
				problems = append(problems, fmt.Sprintf(clash, other.ID, stage.ID, a, b))
			}
		}
	}
	return problems
}

func stageProblems(stage build.Stage, option build.Option) (problems []string) {
	blank := func(s string) bool { return strings.TrimSpace(s) == "" }
	flag := func(wrong bool, format string, args ...any) {
		if wrong {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	flag(!idPattern.MatchString(stage.ID) || stage.ID == AllStages || stage.ID == NextStage,
		"needs an id of at most 40 letters, digits, - and _, other than %s and %s", AllStages, NextStage)
	flag(len(stage.Criteria) == 0 || slices.ContainsFunc(stage.Criteria, blank), "has no criterion, or an empty one")
	flag(slices.ContainsFunc(stage.Checks, blank), "has an empty check")
	flag(max(len(stage.Criteria), len(stage.Checks)) > maxPerStage, "has more than %d criteria or checks", maxPerStage)
	flag(len(stage.DependsOn) > MaxStages, "depends on more than %d stages", MaxStages)
	flag(len(stage.Paths) == 0, "has no paths")
	flag(stage.ProofExemption != "" && blank(stage.ProofExemption), "has a proofExemption that gives no reason")
	for _, id := range stage.DependsOn {
		_, known := option.Stage(id)
		flag(!known, "depends on the unknown stage %q", id)
	}
	for _, glob := range stage.Paths {
		parts := strings.Split(glob, "/")
		absolute := path.IsAbs(glob) || strings.HasPrefix(glob, "~")
		flag(blank(glob) || absolute || slices.Contains(parts, "..") || slices.Contains(parts, ".git"),
			"has the path %q, which is outside the repository's files", glob)
		flag(!doublestar.ValidatePattern(glob), "has the path %q, which is no valid glob", glob)
	}
	return problems
}

// Warnings says what will keep stages of a valid plan from being verified.
func Warnings(p build.Plan, configured []build.Check) []string {
	var warnings []string
	for _, option := range p.Options {
		for _, stage := range option.Stages {
			if len(stage.Checks) == 0 && len(configured) == 0 {
				const unchecked = "option %s: stage %s has no check and none is configured, so it cannot be verified"
				warnings = append(warnings, fmt.Sprintf(unchecked, option.ID, stage.ID))
			}
		}
	}
	return warnings
}
