package analysis

import "github.com/synod/synod/internal/run"

// Submission is a seat's accepted answer to the task.
type Submission struct {
	Call   run.CallKey `json:"call"`
	Claims []Claim     `json:"claims,omitempty"`
}

// Claim is a finding as one seat raised it.
type Claim struct {
	ID       string       `json:"id"`
	Worker   string       `json:"worker"`
	Severity run.Severity `json:"severity"`
	// Ungrounded means that it had quotes and none of them checks out.
	Ungrounded bool       `json:"ungrounded,omitempty"`
	Spans      []run.Span `json:"spans,omitempty"`
	HasRepro   bool       `json:"hasRepro,omitempty"`
	// Length is that of its text: of otherwise equal claims, the fullest represents a group.
	Length int `json:"length,omitempty"`
	// Quoted is the length of its quotes.
	Quoted int `json:"quoted,omitempty"`
	// Apart means that it was merged, but does not count as raising the case, so its author still votes on that.
	Apart bool `json:"apart,omitempty"`
	// Repeats means that it was merged into a claim that says the same, in much the same words.
	Repeats bool `json:"repeats,omitempty"`
	// Carried means that it is an open finding of the last review, which no seat of this run has raised.
	Carried bool `json:"carried,omitempty"`
	// Round is that of the vote in which it was raised, if it was, and Corrects the case that it is to replace.
	Round    int    `json:"round,omitempty"`
	Corrects string `json:"corrects,omitempty"`
}

// Case is one issue under deliberation.
type Case struct {
	Identity
	// Members are the claims that were grouped; the first one represents them.
	Members []Claim  `json:"members"`
	Ballots []Ballot `json:"ballots,omitempty"`
	Receipt run.Ref  `json:"receipt,omitzero"`
	// Proof is set once a seat has been asked to prove it, or if an earlier review of the same code has proven it.
	Proof ProofResult `json:"proof,omitzero"`
	// ProvenAs is the severity that it had when its proof confirmed it. It is set once a vote follows that.
	ProvenAs run.Severity `json:"provenAs,omitempty"`
	// StillProven means that a proof confirmed it in an earlier review of the same code.
	StillProven bool `json:"stillProven,omitempty"`
	// Kept is set for a finding that a review with --since takes over without a vote.
	Kept Kept `json:"kept,omitzero"`
}

// Kept is how an earlier review has settled a finding. It holds until a vote on the finding counts.
type Kept struct {
	Status run.FindingStatus `json:"status,omitempty"`
	Aside  run.Aside         `json:"aside,omitempty"`
	// From is the id of that review.
	From string `json:"from,omitempty"`
}

// Identity ties a case to what earlier reviews and the user have said of it.
type Identity struct {
	ID        string `json:"id"`
	Dismissal int    `json:"dismissal,omitempty"` // the number, from 1, of the dismissal that covers it
	Lapsed    int    `json:"lapsed,omitempty"`    // the number of one that did until its code changed
	// WasConfirmed means that an earlier review confirmed it, and it has been open ever since.
	WasConfirmed bool `json:"wasConfirmed,omitempty"`
	// ConfirmedAs is the severity that it had then.
	ConfirmedAs run.Severity `json:"confirmedAs,omitempty"`
}

// Ballot is one vote on one case.
type Ballot struct {
	// Case is the id under which the voter saw the case. Once it is cast, that is kept only if the case has another.
	Case     string       `json:"case,omitempty"`
	Call     run.CallKey  `json:"call,omitzero"`
	Verdict  run.Verdict  `json:"verdict"`
	Severity run.Severity `json:"severity,omitempty"`
	Basis    run.Basis    `json:"basis,omitempty"`  // of a refutation, if the voter gave one
	Quoted   bool         `json:"quoted,omitempty"` // at least one of its quotes checks out
	Blind    bool         `json:"blind,omitempty"`  // none of the voter's tools worked
}

// Counts reports whether the vote moves the worker's position.
func (b Ballot) Counts() bool {
	return b.Quoted && !b.Blind && (b.Verdict == run.Confirm || b.Verdict == run.Refute)
}
