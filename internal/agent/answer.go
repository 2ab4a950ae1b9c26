package agent

import (
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

// Answer is what an agent said, validated and with its quotes looked up. It lives in a file.
type Answer struct {
	Summary   string           `json:"summary,omitempty"`
	Findings  []run.Statement  `json:"findings,omitempty"`
	Questions []run.Question   `json:"questions,omitempty"`
	Groups    [][]string       `json:"groups,omitempty"`
	Votes     []run.Opinion    `json:"votes,omitempty"`
	Resolved  []run.Opinion    `json:"resolved,omitempty"` // earlier findings that it says are fixed
	Rules     []run.Assessment `json:"rules,omitempty"`
	Covered   []string         `json:"covered,omitempty"`
	Fields    run.Fields       `json:"fields,omitempty"`
	Excess    Excess           `json:"excess,omitzero"`
	// Evidence backs the answer to a question, which is in Summary.
	Evidence []run.Evidence `json:"evidence,omitempty"`

	Plan      *build.Plan             `json:"plan,omitempty"`
	Criteria  []run.Assessment        `json:"criteria,omitempty"`
	OutOfPlan []build.OutOfPlanChange `json:"outOfPlan,omitempty"`
	Carry     []string                `json:"carry,omitempty"`
	// Message is the commit message that the executor proposes.
	Message string `json:"message,omitempty"`
	// Command runs the test files in Tests, which the agent has written.
	Command string   `json:"command,omitempty"`
	Tests   []string `json:"tests,omitempty"`
	// WrongTests are the executor's objections to acceptance tests.
	WrongTests []build.WrongTest `json:"wrongTests,omitempty"`

	// The rest is for supervision: the executor's claim, its objections to findings, its dead ends, and an opinion.
	Done     bool                `json:"done,omitempty"`
	Disputes []run.Opinion       `json:"disputes,omitempty"`
	RuledOut []supervise.DeadEnd `json:"ruledOut,omitempty"`
	Advice   supervise.Advice    `json:"advice,omitempty"`
	// PullRequest is the executor's text for a supervised run that ends in a handoff.
	PullRequest build.PullText `json:"pullRequest,omitzero"`
}

// Excess is the part of an answer that was past the limits. It stays in the answer's file, and nobody acts on it.
type Excess struct {
	Findings  []run.Statement `json:"findings,omitempty"`
	Questions []run.Question  `json:"questions,omitempty"`
}

// Cut counts the excess.
func (e Excess) Cut() Cut {
	blocking := slices.ContainsFunc(e.Questions, func(q run.Question) bool { return q.Blocking })
	return Cut{Findings: len(e.Findings), Questions: len(e.Questions), Blocking: blocking}
}

// Cut counts what a limit has kept out of a run.
type Cut struct {
	Findings  int `json:"findings,omitempty"`
	Questions int `json:"questions,omitempty"`
	// Blocking means that the agent could not go on without one of those questions.
	Blocking bool `json:"blocking,omitempty"`
}
