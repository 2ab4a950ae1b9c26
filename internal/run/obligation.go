package run

// ObligationID names one thing for which a gate needs evidence. docs/gates.md describes each.
type ObligationID string

// The obligations of a review, or of another analysis.
const (
	ChangeSeen      ObligationID = "change-seen"
	SeatsAnswered   ObligationID = "seats-answered"
	QuotesFound     ObligationID = "quotes-found"
	FindingsSettled ObligationID = "findings-settled"
	NoneConfirmed   ObligationID = "none-confirmed"
	ResultDelivered ObligationID = "result-delivered"
)

// The obligations of a run that builds or verifies.
const (
	WorkFinished     ObligationID = "work-finished"
	ChecksPassed     ObligationID = "checks-passed"
	VerifierAnswered ObligationID = "verifier-answered"
	CriteriaMet      ObligationID = "criteria-met"
	NoneSerious      ObligationID = "none-serious"
	NotRejected      ObligationID = "not-rejected"
	StagesVerified   ObligationID = "stages-verified"
	ResultVerified   ObligationID = "result-verified"
)

// Obligation is one such thing, and how it stands.
type Obligation struct {
	ID   ObligationID `json:"id"`
	Text string       `json:"text"`
	// Status is the gate that this obligation would give by itself.
	Status Gate `json:"status"`
	// Reasons say in whole sentences why it has not passed, or what qualifies its pass.
	Reasons List[string] `json:"reasons"`
}

// Judgement is what a final verification of one commit came to.
type Judgement struct {
	Commit string `json:"commit"`
	Gate   Gate   `json:"gate"`
	// Obligations are missing if another run has verified the commit.
	Obligations []Obligation `json:"obligations,omitempty"`
}

// Unseen sums up the changed files that no seat was given or could read.
type Unseen struct {
	Count int `json:"count"`
	// First holds a few of them, since this goes into the workflow's history.
	First []Omission `json:"first"`
}

// GateReasons lists why the gate has not passed, what fails it first.
func (r *Record) GateReasons() []string {
	var reasons []string
	for _, status := range []Gate{GateFailed, GateUndecided} {
		for _, o := range r.Obligations {
			if o.Status == status {
				reasons = append(reasons, o.Reasons...)
			}
		}
	}
	return reasons
}
