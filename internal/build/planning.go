package build

import (
	"time"

	"github.com/synod/synod/internal/run"
)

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

// Approval is the user's approval of one option of one exact plan file.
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
	// Kept are the stages that keep the commits of earlier runs.
	Kept []KeptStage `json:"kept,omitempty"`
}
