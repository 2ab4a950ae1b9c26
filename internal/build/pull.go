package build

import "github.com/synod/synod/internal/run"

// PullText is the title and the description that were written for a pull request. Either may be missing.
type PullText struct {
	Title       string `json:"title" toml:"title"`
	Description string `json:"description" toml:"description"`
}

// EarlierPass is a final verification that another run has passed, and that spares a handoff its own.
type EarlierPass struct {
	Verification
	Run string `json:"run"`
	// Receipts lack the commands' output.
	Receipts run.List[run.Receipt] `json:"receipts"`
	Criteria run.List[Criterion]   `json:"criteria"`
}
