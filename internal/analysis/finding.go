package analysis

import (
	"slices"

	"github.com/synod/synod/internal/run"
)

// Finding is an issue as it was settled.
type Finding struct {
	run.Statement
	Status   run.FindingStatus `json:"status"`
	RaisedBy run.List[string]  `json:"raisedBy"`
	// Aside is set if it is true, but old or minor. Its status is then no news to a reader.
	Aside run.Aside `json:"aside,omitempty"`
	// Models counts the different models that stand behind it.
	Models int `json:"models,omitempty"`
	// Challenged says whether a voter has examined it, in a vote that counted. Records of earlier releases lack it.
	Challenged *bool `json:"challenged,omitempty"`
	// Members holds every merged finding, the one that represents them first. It is empty for a lone one.
	Members run.List[run.Member] `json:"members"`
	Votes   run.List[Vote]       `json:"votes"`
	Receipt *run.Receipt         `json:"receipt,omitempty"`
	Proof   *Proof               `json:"proof,omitempty"`
	// Group is the heading under which its task type lists it.
	Group string `json:"group,omitempty"`
	Trend Trend  `json:"trend,omitempty"`
	// Reason says why it was reopened or dismissed.
	Reason string `json:"reason,omitempty"`
	// WasConfirmed means that an earlier review confirmed it, and it has been open ever since.
	WasConfirmed bool `json:"wasConfirmed,omitempty"`
	// Asked has the user's questions about it, the oldest first.
	Asked []Asked `json:"asked,omitempty"`
	// KeptFrom is the earlier review whose votes have given it its status, if a review with --since took that over.
	KeptFrom string `json:"keptFrom,omitempty"`
}

// Reproduced reports whether synod ran its repro command and saw a test fail. Where synod cannot read the output,
// a voter who was shown it must have confirmed the finding.
func (f Finding) Reproduced() bool {
	if f.Receipt == nil || !f.Receipt.Reproduced {
		return false
	}
	unread := f.Receipt.Tests != nil && f.Receipt.Tests.Outcome == run.TestsUnread
	return !unread || slices.ContainsFunc(f.Votes, func(v Vote) bool { return v.Counted && v.Verdict == run.Confirm })
}

// Proven reports whether synod saw its test fail, and pass with its fix.
func (f Finding) Proven() bool { return f.Proof != nil && f.Proof.Status == Proven }

// Unchallenged reports whether it stands although neither a voter nor a proof has tested it.
func (f Finding) Unchallenged() bool {
	return f.Status.Stands() && f.Challenged != nil && !*f.Challenged && !f.Proven()
}

// Settled is the finding as a later call sees it, with what the votes have made of it.
func (f Finding) Settled() run.Item {
	item := f.Item()
	item.Status = f.Status
	item.Aside = f.Aside
	item.Unchallenged = f.Unchallenged()
	return item
}

// Vote is a ballot together with its text.
type Vote struct {
	Worker   string                 `json:"worker"`
	Round    int                    `json:"round"`
	Verdict  run.Verdict            `json:"verdict"`
	Basis    run.Basis              `json:"basis,omitempty"`
	Counted  bool                   `json:"counted"`
	Severity run.Severity           `json:"severity,omitempty"`
	Reason   string                 `json:"reason"`
	Evidence run.List[run.Evidence] `json:"evidence"`
}

// Section is a part of the report that the task type asked for. It is not voted on.
type Section struct {
	run.Field
	Worker string `json:"worker,omitempty"`
}

// Result is what an earlier run of this task, or of a related one, has settled.
type Result struct {
	Task     string     `json:"task"`
	Run      string     `json:"run"`
	Type     string     `json:"type"`
	Summary  string     `json:"summary"`
	Sections []Section  `json:"sections,omitempty"`
	Findings []run.Item `json:"findings,omitempty"`
}
