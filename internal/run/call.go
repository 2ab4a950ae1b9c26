package run

import (
	"fmt"
	"strings"
)

// Kind is what a call asks of an agent.
type Kind string

// The kinds of call.
const (
	KindInitial  Kind = "initial"
	KindCritic   Kind = "critic"
	KindGroup    Kind = "group"
	KindReverify Kind = "reverify"
	KindReport   Kind = "report"
	KindPlan     Kind = "plan"
	KindAttack   Kind = "plan-verify"
	KindExecute  Kind = "execute"
	KindVerify   Kind = "verify"
	KindOpinion  Kind = "opinion"
	KindProve    Kind = "prove"
	KindTests    Kind = "tests"
	KindAsk      Kind = "ask"
)

// Kinds lists them all.
var Kinds = []Kind{
	KindInitial, KindCritic, KindGroup, KindReverify, KindReport,
	KindPlan, KindAttack, KindExecute, KindVerify, KindOpinion, KindProve, KindTests, KindAsk,
}

// Judges reports whether a result is incomplete without a call of this kind.
func (k Kind) Judges() bool {
	return k.Analyses() || k == KindReverify || k == KindAttack || k == KindVerify
}

// Analyses reports whether a call of this kind raises findings.
func (k Kind) Analyses() bool { return k == KindInitial || k == KindCritic }

// Access is the write policy of a call.
type Access string

// The write policies. The write check lets the first two change no tracked file, and the last only its stage's paths.
const (
	AccessNone  Access = "none"
	AccessRead  Access = "read"
	AccessWrite Access = "write"
)

// Access returns the write policy of this kind of call.
func (k Kind) Access() Access {
	switch k {
	case KindGroup, KindReport, KindOpinion:
		return AccessNone
	case KindExecute, KindProve, KindTests:
		return AccessWrite
	default:
		return AccessRead
	}
}

// HasShell reports whether a call of this kind gets its CLI's own shell, and with that the network. A prover writes
// too, but to code that is under review, so it runs its commands as a reader does.
func (k Kind) HasShell() bool { return k.Access() == AccessWrite && k != KindProve }

// Role returns the role whose time limits apply to this kind of call.
func (k Kind) Role() Role {
	switch k {
	case KindCritic:
		return Critic
	case KindGroup:
		return Lead
	case KindReport:
		return ReportWriter
	case KindExecute, KindTests:
		return Executor
	case KindOpinion:
		return Adviser
	default:
		return Worker
	}
}

// CallKey identifies one paid call within a run.
type CallKey struct {
	Worker  string `json:"worker"`
	Kind    Kind   `json:"kind"`
	Round   int    `json:"round"`
	Attempt int    `json:"attempt"`
	// Stage is set for the calls of one stage.
	Stage string `json:"stageId,omitempty"`
	// Batch counts the further calls among which work that is too much for one is divided. The first has none.
	Batch int `json:"batch,omitempty"`
}

// Place names the seat's own checkout and scratch folder, which differ from stage to stage.
func (k CallKey) Place() string { return strings.TrimSuffix(k.Worker+"."+k.Stage, ".") }

// DriftRound is the round of every audit of unfinished work. A verification of finished work has none.
const DriftRound = 1

// IsDriftAudit reports whether the call holds a supervised run's unfinished work against its objective.
func (k CallKey) IsDriftAudit() bool { return k.Kind == KindVerify && k.Round == DriftRound }

// SameRequest reports whether two calls differ only in their attempt.
func (k CallKey) SameRequest(other CallKey) bool {
	k.Attempt = other.Attempt
	return k == other
}

// String is the name of the call's folder.
func (k CallKey) String() string {
	name := strings.TrimSuffix(fmt.Sprintf("%s.%s.%d.%d.%s", k.Worker, k.Kind, k.Round, k.Attempt, k.Stage), ".")
	if k.Batch > 0 {
		name += fmt.Sprintf(".batch-%d", k.Batch)
	}
	return name
}

// Label describes the call to a person.
func (k CallKey) Label() string {
	label := "analysis"
	switch k.Kind {
	case KindCritic:
		label = "critique"
	case KindGroup:
		label = "grouping"
	case KindReverify:
		label = fmt.Sprintf("vote, round %d", k.Round)
	case KindReport:
		label = "summary"
	case KindPlan:
		label = "plan"
	case KindAttack:
		label = "attack on the plan"
	case KindExecute:
		label = "work"
	case KindTests:
		label = "test writing"
	case KindVerify:
		label = "verification"
	case KindOpinion:
		label = "opinion"
	case KindProve:
		label = fmt.Sprintf("proof %d", k.Round)
	case KindAsk:
		label = fmt.Sprintf("question %d", k.Round)
	}
	if k.IsDriftAudit() {
		label = "drift audit"
	}
	if k.Stage != "" {
		label += " on " + k.Stage
	}
	if k.Batch > 0 {
		label += fmt.Sprintf(", further batch %d", k.Batch)
	}
	if k.Attempt > 1 {
		label += fmt.Sprintf(" (attempt %d)", k.Attempt)
	}
	return label
}
