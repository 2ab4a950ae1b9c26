package run

// Declined is something that the user has rejected, with their reason.
type Declined struct {
	// Run is the one that proposed it.
	Run    string   `json:"run"`
	What   Proposal `json:"what"`
	Reason string   `json:"reason"`
}

// Proposal is what a run asks the user to approve.
type Proposal string

// The proposals.
const (
	ProposedPlan    Proposal = "plan"
	ProposedWork    Proposal = "work"
	ProposedHandoff Proposal = "handoff"
)

// MaxDeclined bounds the rejections that a run keeps, and those that it is told of. MaxDeclinedReason bounds each.
const (
	MaxDeclined       = 20
	MaxDeclinedReason = 2000
)

// LatestDeclined drops the oldest of those that are too many.
func LatestDeclined(all []Declined) []Declined { return all[max(len(all)-MaxDeclined, 0):] }
