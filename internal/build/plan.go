package build

import (
	"fmt"
	"slices"

	"github.com/synod/synod/internal/run"
)

// Plan is the ways in which a brief could be carried out. It is what plan.json holds.
type Plan struct {
	Summary string `json:"summary" toml:"summary"`
	// Recommended is the id of the option that is taken if none is named; by default the first.
	Recommended string           `json:"recommended" toml:"recommended"`
	Options     run.List[Option] `json:"options" toml:"options"`
}

// StageChecks lists the checks of all stages of all options.
func (p Plan) StageChecks() []string {
	var commands []string
	for _, option := range p.Options {
		for _, stage := range option.Stages {
			commands = append(commands, stage.Checks...)
		}
	}
	return commands
}

// Option is one graph of stages.
type Option struct {
	ID        string          `json:"id" toml:"id"`
	Title     string          `json:"title" toml:"title"`
	Tradeoffs string          `json:"tradeoffs" toml:"tradeoffs"`
	Stages    run.List[Stage] `json:"stages" toml:"stages"`
	// PullRequest is for the pull request that has all the stages.
	PullRequest PullText `json:"pullRequest,omitzero" toml:"pullRequest"`
}

// Stage returns the option's stage with that id.
func (o Option) Stage(id string) (Stage, bool) {
	if i := slices.IndexFunc(o.Stages, func(s Stage) bool { return s.ID == id }); i >= 0 {
		return o.Stages[i], true
	}
	return Stage{}, false
}

// Graph is the option without its texts.
func (o Option) Graph() []Node {
	nodes := make([]Node, len(o.Stages))
	for i, stage := range o.Stages {
		nodes[i] = Node{ID: stage.ID, DependsOn: stage.DependsOn, State: StagePending}
	}
	return nodes
}

// Stage is one commit's worth of work.
type Stage struct {
	ID        string           `json:"id" toml:"id"`
	Title     string           `json:"title" toml:"title"`
	Goal      string           `json:"goal" toml:"goal"`
	DependsOn run.List[string] `json:"dependsOn" toml:"dependsOn"`
	Paths     run.List[string] `json:"paths" toml:"paths"`
	Checks    run.List[string] `json:"checks" toml:"checks"`
	Criteria  run.List[string] `json:"criteria" toml:"criteria"`
	// ProofExemption is the reason why --require-proof is not to hold for this stage.
	ProofExemption string `json:"proofExemption,omitempty" toml:"proofExemption"`
}

// Rules gives the stage's criteria their ids.
func (s Stage) Rules() []run.Rule {
	rules := make([]run.Rule, len(s.Criteria))
	for i, criterion := range s.Criteria {
		rules[i] = run.Rule{ID: fmt.Sprintf("%s.%d", s.ID, i+1), Text: criterion}
	}
	return rules
}
