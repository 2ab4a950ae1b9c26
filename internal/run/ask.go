package run

// A question about a finding is a workflow of its own, with one phase. It has the id of its run, which stays closed.
const (
	WorkflowAsk       = "ask"
	PhaseAsk    Phase = "ask"
)
