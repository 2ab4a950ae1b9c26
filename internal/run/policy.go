package run

import (
	"fmt"
	"time"
)

// Policy is the part of the settings that steers the workflow.
type Policy struct {
	Rounds   int           `json:"rounds"`
	Attempts int           `json:"attempts"`
	Backoff  time.Duration `json:"backoff"`
	Deadline time.Duration `json:"deadline,omitempty"`
	OnLimit  LimitPolicy   `json:"onLimit,omitempty"`
	// Patience is how long one request waits out overload and rate limits. Runs of earlier releases have none.
	Patience time.Duration `json:"patience,omitempty"`
	Grouping Grouping      `json:"grouping"`
	// EarlyVotes holds the first round of votes while the lead groups the findings.
	EarlyVotes bool `json:"earlyVotes,omitempty"`
	// Parts counts the further calls that get the diffs which do not fit in the first prompt.
	Parts  int         `json:"parts,omitempty"`
	Repro  bool        `json:"repro,omitempty"`
	FailOn Severity    `json:"failOn,omitempty"`
	Proofs ProofPolicy `json:"proofs,omitzero"`
	// Furnish makes an analysis run the set-up in its checkouts, so that agents can read the dependencies.
	Furnish bool `json:"furnish,omitempty"`
	Strict  bool `json:"strict,omitempty"`
	// Linters names the checks that a review runs before its analysis, for the SARIF that they print.
	Linters []string `json:"linters,omitempty"`
	// In an Unattended run no question blocks, the recommended plan is approved, and a missing login is final.
	Unattended bool `json:"unattended,omitempty"`
	// In a CI run only congestion is waited for: what would need a person fails it.
	CI bool `json:"ci,omitempty"`
	// An Automatic run was started by the post-commit hook. What would need a person fails it.
	Automatic bool `json:"automatic,omitempty"`
	// Post publishes a review on its pull request. Handoff ends the run with one, of the stages in Group or else of all.
	Post    bool     `json:"post,omitempty"`
	Handoff bool     `json:"handoff,omitempty"`
	Group   []string `json:"group,omitempty"`
	// PushApproved means that the user has approved the push in advance.
	PushApproved bool `json:"pushApproved,omitempty"`
	// Follow is set for a run that follows a pull request, or starts one that does. StartedBy names such a run.
	Follow    FollowPolicy `json:"follow,omitzero"`
	StartedBy string       `json:"startedBy,omitempty"`
	// After is the run, open when this one was started, for whose result it waits.
	After string `json:"after,omitempty"`
	// Parallel bounds the stages that are built at once, and Tries the executor's attempts at each.
	Parallel int    `json:"parallel,omitempty"`
	Tries    int    `json:"tries,omitempty"`
	Budget   Amount `json:"budget,omitzero"`
	// RequireProof sends an executor's work back if it has no test, or only tests that pass without it.
	RequireProof bool `json:"requireProof,omitempty"`
	// A supervised run ends after MaxTurns, or after IdleTurns in a row without progress. Stepwise pauses it after each.
	MaxTurns  int  `json:"maxTurns,omitempty"`
	IdleTurns int  `json:"idleTurns,omitempty"`
	Stepwise  bool `json:"stepwise,omitempty"`
	// DriftEvery is the number of turns between two drift audits. With 0 there are none.
	DriftEvery int `json:"driftEvery,omitempty"`
}

// FollowPolicy is what the user has allowed a run that follows a pull request.
type FollowPolicy struct {
	Wanted bool `json:"wanted,omitempty"`
	// Push approves each revision's push in advance.
	Push         bool          `json:"push,omitempty"`
	MaxRevisions int           `json:"maxRevisions,omitempty"`
	Poll         time.Duration `json:"poll,omitempty"`
}

// ProofPolicy says whether an analysis proves its findings, or can be asked to later.
// Runs of earlier releases have none.
type ProofPolicy struct {
	// Wanted means that the run was started with --prove.
	Wanted bool `json:"wanted,omitempty"`
	// Most caps the proofs of one request that names no finding.
	Most int `json:"most,omitempty"`
	// Obstacle says why the run can make no proof, as a clause that can follow "since".
	Obstacle string `json:"obstacle,omitempty"`
}

// Check refuses a request for proofs that the run cannot meet.
func (p ProofPolicy) Check() error {
	obstacle := p.Obstacle
	if p.Most == 0 {
		obstacle = "an earlier release started it, and did not keep the project's checks"
	}
	if obstacle == "" {
		return nil
	}
	return fmt.Errorf("the run can make no proof, since %s; start a new run with --prove", obstacle)
}

// LimitPolicy says what a seat does at a usage limit.
type LimitPolicy string

// The limit policies.
const (
	LimitBrief    LimitPolicy = "" // wait, but not long
	LimitWait     LimitPolicy = "wait"
	LimitSkip     LimitPolicy = "skip"
	LimitFallback LimitPolicy = "fallback"
)

// Grouping says who decides which findings are one issue.
type Grouping string

// The ways to group.
const (
	GroupByLead  Grouping = "lead"
	GroupLocally Grouping = "local"
)
