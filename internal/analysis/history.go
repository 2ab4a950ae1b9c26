package analysis

import (
	"slices"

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
	// Commit is the snapshot that it reviewed. An earlier release did not note it.
	Commit string `json:"commit,omitempty"`
}

// Earlier is a finding of an earlier review.
type Earlier struct {
	run.Statement
	Status run.FindingStatus `json:"status"`
	// Run is the one in which it was last raised.
	Run string `json:"run"`
	// Trend is empty for one that did not stand and is remembered only for its id.
	Trend  Trend  `json:"trend,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Since is the run in which it got that trend.
	Since string `json:"since,omitempty"`
	// WasConfirmed means that a review before Run confirmed it.
	WasConfirmed bool `json:"wasConfirmed,omitempty"`
}

// Open reports whether the finding stood and has not been fixed.
func (e Earlier) Open() bool { return e.Trend != "" && e.Trend != TrendFixed }

// Dismissal is the user's decision that a finding is not to be raised against this code again.
type Dismissal struct {
	ID       string       `json:"id" toml:"id"`
	Title    string       `json:"title" toml:"title"`
	Detail   string       `json:"detail" toml:"detail"`
	Reason   string       `json:"reason" toml:"reason"`
	Severity run.Severity `json:"severity,omitempty" toml:"severity,omitempty"`
	Evidence []run.Anchor `json:"evidence" toml:"evidence,omitempty"`
}

// Same reports whether two entries dismiss one finding in the same code, for the same reason.
func (d Dismissal) Same(other Dismissal) bool {
	return d.ID == other.ID && d.Title == other.Title && d.Reason == other.Reason && slices.Equal(d.Evidence, other.Evidence)
}

// Finding is what was dismissed, as a seat may see it.
func (d Dismissal) Finding() run.Item {
	item := run.Item{ID: d.ID, Title: d.Title, Detail: d.Detail, Severity: d.Severity}
	for _, quote := range d.Evidence {
		item.Evidence = append(item.Evidence, quote.Citation)
	}
	return item
}
