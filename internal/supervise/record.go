package supervise

import (
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
)

// Record is a supervised run as its record shows it.
type Record struct {
	Contract       Contract `json:"contract"`
	ContractSHA256 string   `json:"contractSHA256"`
	Turns          int      `json:"turns"`
	MaxTurns       int      `json:"maxTurns"`
	Grounds        Grounds  `json:"grounds,omitempty"`
	// Reason says what is unmet.
	Reason string `json:"reason,omitempty"`
	Journal
	// Undelivered are the user's messages that no turn has had yet.
	Undelivered run.List[string] `json:"undelivered"`
	Adopted     *Adoption        `json:"adopted,omitempty"`
	// Suspects name the changes so far that could make a check pass without the work being done.
	Suspects run.List[string] `json:"suspects"`
	// Acceptance is set if another seat was to write tests first.
	Acceptance *build.Acceptance `json:"acceptance,omitempty"`
	// Summaries are what the executor said of its latest turns, oldest first.
	Summaries []string `json:"summaries,omitempty"`
}
