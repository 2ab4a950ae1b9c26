package analysis

import (
	"github.com/synod/synod/internal/run"
)

// Memory is what a run's reviewers and voters are told of the repository's past, for the paths at hand.
// Each list starts with the most relevant entry. It informs agents, and settles nothing.
type Memory struct {
	// Dismissals are among those of the project's file.
	Dismissals []Dismissal `json:"dismissals,omitempty"`
	// OtherDismissals are those that only other branches have.
	OtherDismissals []BranchDismissal `json:"otherDismissals,omitempty"`
	PastFindings    []PastFinding     `json:"pastFindings,omitempty"`
	LeftOut         LeftOut           `json:"leftOut,omitzero"`
}

// BranchDismissal is a dismissal together with a branch that has it.
type BranchDismissal struct {
	Dismissal
	Branch string `json:"branch"`
}

// PastFinding is a finding that an earlier review of the repository has confirmed.
type PastFinding struct {
	Finding run.Item `json:"finding"`
	Run     string   `json:"run"`
	Branch  string   `json:"branch,omitempty"`
}

// LeftOut counts what is not in a Memory.
type LeftOut struct {
	// Dismissals and PastFindings are about the paths at hand, and did not fit.
	Dismissals   int `json:"dismissals,omitempty"`
	PastFindings int `json:"pastFindings,omitempty"`
	// Unrelated counts the dismissals of the project's file that are about other paths.
	Unrelated int `json:"unrelated,omitempty"`
}
