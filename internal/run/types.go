package run

import (
	"slices"
	"strings"
)

// The built-in run types that the code refers to. Any other name is an analysis that a type.toml describes.
const (
	TypeReview         = "review"
	TypeErrorAnalysis  = "error-analysis"
	TypePlanning       = "implementation-planning"
	TypeImplementation = "implementation"
	TypeVerification   = "final-verification"
	TypeHandoff        = "release-handoff"
	TypeShip           = "ship"
	TypeFix            = "fix"
	TypeCheck          = "check"
	TypeSupervise      = "supervise"
	TypeRevise         = "revise"
	TypeFollow         = "follow"
	TypeComments       = "comments"
)

// Flag is a command-line flag that only some run types take.
type Flag string

// Those flags.
const (
	FlagAfter      Flag = "--after"
	FlagAt         Flag = "--at"
	FlagBase       Flag = "--base"
	FlagCheck      Flag = "--check"
	FlagCommit     Flag = "--commit"
	FlagCriterion  Flag = "--criterion"
	FlagHost       Flag = "--host"
	FlagPath       Flag = "--path"
	FlagPlan       Flag = "--plan"
	FlagProve      Flag = "--prove"
	FlagPull       Flag = "--pr"
	FlagRange      Flag = "--range"
	FlagRepro      Flag = "--repro"
	FlagSince      Flag = "--since"
	FlagStage      Flag = "--stage"
	FlagStaged     Flag = "--staged"
	FlagStages     Flag = "--stages"
	FlagUnattended Flag = "--unattended"
)

// Name is the flag without its dashes.
func (f Flag) Name() string { return strings.TrimPrefix(string(f), "--") }

// Type is a row of the table of run types. Shared code asks the row for what several types may have in common.
type Type struct {
	Name string
	// Title is empty for a type that has a type.toml, which gives it one.
	Title    string
	Workflow string
	Roles    []Role
	Flags    []Flag
	// Signals are those that it takes besides answer, pause, resume, approve and reject, which every run takes.
	Signals []Signal

	// HasCommand means that it is started by a command of its own name, so `synod run` does not offer it.
	HasCommand bool
	NeedsBrief bool
	// Plans means that it drafts a plan, and UnderPlan that it works on the plan which its task has approved.
	Plans     bool
	UnderPlan bool
	// OwnsStages means that it takes stages of that plan, which no other run may then take.
	OwnsStages bool
	// MakesBranch means that its result is a branch.
	MakesBranch bool
	// ForWorkingTree means that its result builds on the user's working tree, and is taken with `synod apply`.
	ForWorkingTree bool
	// InTurns means that one executor works in turns against a contract, and has no stages.
	InTurns bool
	// Follows means that it calls no agent itself, and starts other runs for a pull request.
	Follows bool
	// Internal means that only another run starts it, so `synod run` does not offer it.
	Internal bool
}

var analysisType = Type{
	Workflow: WorkflowDeliberate,
	Roles:    []Role{Worker, Lead, Critic, ReportWriter},
	Flags:    []Flag{FlagAt, FlagHost, FlagPath, FlagProve, FlagRepro},
	Signals:  []Signal{SignalReverify},
}

// Types has a row for each run type but the analyses that `synod run` offers.
var Types = []Type{{
	Name: TypePlanning, Workflow: WorkflowPlan,
	Roles:   []Role{Worker, Lead, Critic},
	Flags:   []Flag{FlagAt, FlagCheck, FlagCriterion, FlagHost, FlagPath, FlagPlan, FlagUnattended},
	Signals: []Signal{SignalWaive},
	Plans:   true,
}, {
	Name: TypeImplementation, Title: "implementation", Workflow: WorkflowImplement,
	Roles:     []Role{Worker, Lead, Critic, Executor, TestWriter},
	Flags:     []Flag{FlagCheck, FlagHost, FlagStage, FlagUnattended},
	Signals:   []Signal{SignalWaive, SignalMessage},
	UnderPlan: true, OwnsStages: true, MakesBranch: true,
}, {
	Name: TypeVerification, Title: "final verification", Workflow: WorkflowVerify,
	Roles:     []Role{Worker, Lead, Critic, Executor},
	Flags:     []Flag{FlagAt, FlagBase, FlagCheck, FlagCriterion, FlagHost, FlagStage, FlagUnattended},
	Signals:   []Signal{SignalWaive},
	UnderPlan: true,
}, {
	Name: TypeHandoff, Title: "handoff", Workflow: WorkflowHandoff,
	Roles:     []Role{Worker},
	Flags:     []Flag{FlagBase, FlagCheck, FlagStages, FlagUnattended},
	Signals:   []Signal{SignalWaive},
	UnderPlan: true, OwnsStages: true, MakesBranch: true,
}, {
	Name: TypeShip, Title: "ship", Workflow: WorkflowShip,
	Roles:      []Role{Worker, Lead, Critic, Executor, TestWriter},
	Flags:      []Flag{FlagAfter, FlagAt, FlagCheck, FlagCriterion, FlagHost, FlagPath, FlagPlan, FlagUnattended},
	Signals:    []Signal{SignalWaive, SignalMessage},
	HasCommand: true, NeedsBrief: true, Plans: true, MakesBranch: true,
}, {
	Name: TypeFix, Title: "fix", Workflow: WorkflowImplement,
	Roles:      []Role{Worker, Lead, Critic, Executor, TestWriter},
	Flags:      []Flag{FlagCheck, FlagHost, FlagUnattended},
	Signals:    []Signal{SignalWaive, SignalMessage},
	HasCommand: true, MakesBranch: true, ForWorkingTree: true,
}, {
	Name: TypeRevise, Title: "revision", Workflow: WorkflowRevise,
	Roles:      []Role{Worker, Lead, Executor, TestWriter},
	Flags:      []Flag{FlagCheck, FlagCriterion, FlagUnattended},
	Signals:    []Signal{SignalWaive, SignalMessage},
	HasCommand: true, MakesBranch: true,
}, {
	Name: TypeFollow, Title: "follow", Workflow: WorkflowFollow,
	Roles:      []Role{Worker, Lead, Executor, TestWriter},
	Flags:      []Flag{FlagCheck},
	HasCommand: true, Follows: true,
}, {
	Name: TypeComments, Workflow: WorkflowDeliberate,
	Roles:    []Role{Worker, Lead},
	Flags:    []Flag{FlagAt},
	Internal: true,
}, {
	Name: TypeCheck, Title: "check", Workflow: WorkflowCheck,
	Flags:      []Flag{FlagAt, FlagCheck, FlagHost, FlagUnattended},
	Signals:    []Signal{SignalWaive},
	HasCommand: true,
}, {
	Name: TypeSupervise, Title: "supervision", Workflow: WorkflowSupervise,
	Roles:      []Role{Executor, Auditor, TestWriter},
	Flags:      []Flag{FlagAt, FlagCheck, FlagCriterion, FlagUnattended},
	Signals:    []Signal{SignalWaive, SignalMessage, SignalAmend},
	HasCommand: true, NeedsBrief: true, MakesBranch: true, ForWorkingTree: true, InTurns: true,
}}

// TypeOf returns the row of the run type with that name.
func TypeOf(name string) Type {
	for _, row := range Types {
		if row.Name == name {
			return row
		}
	}
	row := analysisType
	row.Name = name
	return row
}

// Builds reports whether the run is part of building: it plans, writes, checks or verifies commits.
// Every run is but an analysis.
func (t Type) Builds() bool { return t.Workflow != WorkflowDeliberate }

// BuildsTaskPlan reports whether its stages are those of its task's plan, and not of one that it has made for itself.
func (t Type) BuildsTaskPlan() bool { return t.Plans || t.UnderPlan }

// ChecksOnly reports whether it has no seat, and so does nothing but run the set-up and the checks.
func (t Type) ChecksOnly() bool { return len(t.Roles) == 0 }

// HasRole reports whether its roster can have a seat in that role.
func (t Type) HasRole(role Role) bool { return slices.Contains(t.Roles, role) }

// TakesFlag reports whether the flag means something to it.
func (t Type) TakesFlag(flag Flag) bool { return slices.Contains(t.Flags, flag) }

// TakesSignal reports whether it takes one of the signals that not every run takes.
func (t Type) TakesSignal(signal Signal) bool { return slices.Contains(t.Signals, signal) }
