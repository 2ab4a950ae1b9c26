package analysis

import (
	"github.com/synod/synod/internal/run"
)

// Trend relates a finding to the review of the same branch before this one.
type Trend string

// The trends.
const (
	TrendNew      Trend = "new"
	TrendOpen     Trend = "open"
	TrendChanged  Trend = "changed"
	TrendFixed    Trend = "fixed"
	TrendReopened Trend = "reopened"
)

// Previous is what the last review of the branch knew.
type Previous struct {
	Run      string    `json:"run"`
	Findings []Earlier `json:"findings"`
	// Commit is the snapshot that it reviewed. It is missing if an older release made the review.
	Commit string `json:"commit,omitempty"`
	// Dismissed is set only in a review that was posted.
	Dismissed []ReplyDismissal `json:"dismissed,omitempty"`
}

// ReplyDismissal is a dismissal that a comment on a pull request has made.
type ReplyDismissal struct {
	Dismissal
	Comment string `json:"comment"`
}

// Earlier is a finding of an earlier review.
type Earlier struct {
	run.Statement
	Status run.FindingStatus `json:"status"`
	Aside  run.Aside         `json:"aside,omitempty"`
	// Run is the one in which it was last raised.
	Run string `json:"run"`
	// Trend is empty for one that did not stand and is remembered only for its id.
	Trend  Trend  `json:"trend,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Since is the run in which it got that trend.
	Since string `json:"since,omitempty"`
	// Fix is the code that a seat has quoted as its fix, or to refute it after it was confirmed.
	Fix *run.Citation `json:"fix,omitempty"`
	// WasConfirmed means that a review before Run confirmed it.
	WasConfirmed bool `json:"wasConfirmed,omitempty"`
	// MergedInto is the id of the finding into which it was merged. It has had no vote of its own.
	MergedInto string `json:"mergedInto,omitempty"`
}

// Open reports whether the finding stood and has not been fixed.
func (e Earlier) Open() bool { return e.Trend != "" && e.Trend != TrendFixed }

// EarlierProof says that a review on this machine has a proof of a finding. It is kept apart from Previous, which can
// come from the text of a pull request.
type EarlierProof struct {
	Finding string `json:"finding"`
	Run     string `json:"run"`
	// Result is set only if the proof holds for this run, which reviews the same code.
	Result ProofResult `json:"result,omitzero"`
	// Confirms means that it holds, and that it confirmed the finding there.
	Confirms bool `json:"confirms,omitempty"`
}

// Holds reports whether it is a proof of this run's code too.
func (p EarlierProof) Holds() bool { return p.Result.Status == Proven }
