package agent

import (
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

// Order is the name under which users' templates read the BuildInput.
type Order = BuildInput

// CallInput is what one call is about: the `input` of the command protocol.
type CallInput struct {
	Brief    string                 `json:"brief"`
	Answers  run.List[run.Exchange] `json:"answers"`
	Findings run.List[run.Item]     `json:"findings"`
	Note     string                 `json:"note,omitempty"`
	// Finding is the one that a prover is to show with a test, or that a question is about.
	Finding *run.Item `json:"finding,omitempty"`
	// Proof is the one that a voter is to judge or, for a prover, the last attempt at its finding.
	Proof *analysis.Proof `json:"proof,omitempty"`
	// Ask is the user's question about Finding.
	Ask AskInput `json:"ask,omitzero"`
	// RuledOut is what the task has tried and ruled out.
	RuledOut []supervise.DeadEnd `json:"ruledOut,omitempty"`
	// Declined is what the user has rejected in the task's earlier runs.
	Declined []run.Declined `json:"declined,omitempty"`
	// Order is nil in a call that does not plan, build or verify.
	*Order
}

// BuildInput is the part of a CallInput that planning, building and verifying add.
type BuildInput struct {
	Plan     *build.Plan        `json:"plan,omitempty"`
	Stage    *build.Stage       `json:"stage,omitempty"`
	Criteria run.List[run.Rule] `json:"criteria"`
	// Built are the stages that earlier runs have verified, for those who draft or attack a plan.
	Built []build.Stage `json:"built,omitempty"`
	// Checks are the commands that synod runs on a commit.
	Checks    run.List[string]                `json:"checks"`
	Protected run.List[string]                `json:"protected"`
	Carry     run.List[string]                `json:"carry"`
	Feedback  run.List[string]                `json:"feedback"`
	Receipts  run.List[run.Receipt]           `json:"receipts"`
	OutOfPlan run.List[build.OutOfPlanChange] `json:"outOfPlan"`
	// Retests are the commands that have shown the findings of a fix, for its executor.
	Retests []build.Retest `json:"retests,omitempty"`
	// InForce are the criteria that a pull request has met, for the executor that revises it.
	InForce []run.Rule `json:"inForce,omitempty"`
	// Suspects name changes that could make a check pass without the work being done.
	Suspects run.List[string] `json:"suspects"`
	// RequireProof tells an executor that its work needs a test that fails without it.
	RequireProof bool `json:"requireProof,omitempty"`
	// TestProof tells a verifier what the changed tests did on the starting commit.
	TestProof *build.Proof `json:"testProof,omitempty"`
	// Acceptance is the tests that other seats wrote before the work, and that the commit holds.
	Acceptance []build.Acceptance `json:"acceptance,omitempty"`
	// Waived are findings of earlier runs that the user has accepted, and Waivers give the reasons.
	Waived  []string     `json:"waived,omitempty"`
	Waivers []run.Waiver `json:"waivers,omitempty"`
	// Rejections are the user's reasons against earlier drafts of a plan. Feedback starts with them too.
	Rejections []string `json:"rejections,omitempty"`

	// The rest is for supervision, but a stage's executor gets Messages too.
	// Amended means that the executor has not seen this contract yet.
	Objective string          `json:"objective,omitempty"`
	Amended   bool            `json:"amended,omitempty"`
	Turn      int             `json:"turn,omitempty"`
	Messages  []string        `json:"messages,omitempty"`
	LastTurn  *supervise.Turn `json:"lastTurn,omitempty"`
	// Drift is set for an audit of unfinished work.
	Drift *supervise.DriftInput `json:"drift,omitempty"`
}
