package build

import (
	"fmt"
	"slices"
	"time"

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
}

// Rules gives the stage's criteria their ids.
func (s Stage) Rules() []run.Rule {
	rules := make([]run.Rule, len(s.Criteria))
	for i, criterion := range s.Criteria {
		rules[i] = run.Rule{ID: fmt.Sprintf("%s.%d", s.ID, i+1), Text: criterion}
	}
	return rules
}

// Planning is the state of the drafting of a plan.
type Planning struct {
	// Draft is the latest valid plan, and Invalid a later one whose graph is not.
	Draft   run.Ref `json:"draft,omitzero"`
	Invalid run.Ref `json:"invalid,omitzero"`
	// Attacks are the plan-verify answers to this draft.
	Attacks []run.CallKey `json:"attacks,omitempty"`
	// Round counts the attacks, and Repairs the invalid drafts, since the user last spoke.
	Round   int `json:"round,omitempty"`
	Repairs int `json:"repairs,omitempty"`
	// Serious counts the objections of high severity or above among Attacks.
	Serious int `json:"serious,omitempty"`
	// Undertaken are the checks that the proposed draft sets out to make pass.
	Undertaken []string `json:"undertaken,omitempty"`
	// Rejections are the user's reasons, the latest last.
	Rejections []string `json:"rejections,omitempty"`
}

// Approval binds the user's yes to one option of one text.
type Approval struct {
	// Run is the one whose plan.json was approved, and Digest that file's SHA-256.
	Run    string `json:"run"`
	Digest string `json:"digest"`
	Option string `json:"option"`
	// Base is the commit that the plan starts from.
	Base string    `json:"base"`
	At   time.Time `json:"at"`
	// Plan is a copy of the plan, in the folder of the run that holds this approval.
	Plan  run.Ref `json:"plan"`
	Graph []Node  `json:"graph"`
}

// Same reports whether two approvals are of the same work.
func (a *Approval) Same(b *Approval) bool {
	return a != nil && b != nil && a.Run == b.Run && a.Digest == b.Digest && a.Option == b.Option
}

// PlanRecord is a plan as a run's record shows it.
type PlanRecord struct {
	Plan
	// File is the one that the user may edit before approving.
	File string `json:"file,omitempty"`
	// Objections are what the other workers hold against this draft.
	Objections run.List[run.Member] `json:"objections"`
	Warnings   run.List[string]     `json:"warnings"`
	// Commands are those from the config that will run, beside the stages' own checks.
	Commands run.List[string] `json:"commands"`
	Approval *Approval        `json:"approval"`
	// Rules are the project's, to which every stage is held.
	Rules []run.Rule `json:"rules,omitempty"`
}
