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
	TestsProven      ObligationID = "tests-proven"
	NotRejected      ObligationID = "not-rejected"
	StagesVerified   ObligationID = "stages-verified"
	ResultVerified   ObligationID = "result-verified"
	BaseMerges       ObligationID = "base-merges"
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
