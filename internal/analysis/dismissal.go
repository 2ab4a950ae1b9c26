package analysis

import (
	"slices"

	"github.com/synod/synod/internal/run"
)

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
	return d.ID == other.ID && d.Title == other.Title && d.Reason == other.Reason &&
		slices.Equal(d.Evidence, other.Evidence)
}

// Finding is what was dismissed, as a seat may see it.
func (d Dismissal) Finding() run.Item {
	item := run.Item{ID: d.ID, Title: d.Title, Detail: d.Detail, Severity: d.Severity}
	for _, quote := range d.Evidence {
		item.Evidence = append(item.Evidence, quote.Citation)
	}
	return item
}
