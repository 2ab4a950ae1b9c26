package build

import "github.com/synod/synod/internal/run"

// BriefCriterion is the id under which a final verification judges the brief itself.
const BriefCriterion = "brief"

// Review is a verifier's answer without its text.
type Review struct {
	Call      run.CallKey `json:"call"`
	Satisfied []string    `json:"satisfied,omitempty"`
	Failed    []string    `json:"failed,omitempty"`
	// Uncheckable are the criteria of which it said that it cannot check them.
	Uncheckable []string `json:"uncheckable,omitempty"`
	// Unquoted are those of Satisfied for which it gave no quote.
	Unquoted []string `json:"unquoted,omitempty"`
	// Serious counts its grounded findings of high severity or above, Lesser the other grounded ones.
	Serious int `json:"serious,omitempty"`
	Lesser  int `json:"lesser,omitempty"`
	// Blind means that none of the verifier's tools worked. It satisfies nothing then.
	Blind bool `json:"blind,omitempty"`
}

// FinalVerdict is the outcome of a final verification.
type FinalVerdict string

// The verdicts.
const (
	Accepted    FinalVerdict = "accepted"
	Conditional FinalVerdict = "conditional"
	Blocked     FinalVerdict = "blocked"
)

// Criterion is something that must hold, with its outcome.
type Criterion struct {
	run.Ruling
	// Waiver is the user's reason why it need not.
	Waiver string `json:"waiver,omitempty"`
}

// Verification is a final verdict with the commit that it is about.
type Verification struct {
	Verdict  FinalVerdict         `json:"verdict"`
	Commit   string               `json:"commit"`
	Reason   string               `json:"reason,omitempty"`
	Findings run.List[run.Member] `json:"findings"`
	Suspects run.List[string]     `json:"suspects"`
}

// Judgement is what a final verification of one commit came to.
type Judgement struct {
	Commit string   `json:"commit"`
	Gate   run.Gate `json:"gate"`
	// Obligations are missing if another run has verified the commit.
	Obligations []run.Obligation `json:"obligations,omitempty"`
}
