package run

import "time"

// Phase is a step of a loop.
type Phase string

// The phases of the deliberate loop, in order.
const (
	PhaseIntake    Phase = "intake"
	PhaseAnalysis  Phase = "analysis"
	PhaseCritique  Phase = "critique"
	PhaseGrouping  Phase = "grouping"
	PhaseRepro     Phase = "reproduction"
	PhaseVoting    Phase = "voting"
	PhaseSynthesis Phase = "synthesis"
	PhaseClosed    Phase = "closed"
)

// The phases of planning, building and verifying.
const (
	PhaseBaseline       Phase = "baseline"
	PhaseDrafting       Phase = "drafting"
	PhaseAttack         Phase = "plan-verify"
	PhaseApproval       Phase = "approval"
	PhasePlanning       Phase = "planning"
	PhaseImplementation Phase = "implementation"
	PhaseAssembly       Phase = "assembly"
	PhaseMerge          Phase = "merge"
	PhaseExecution      Phase = "execution"
	PhaseChecks         Phase = "checks"
	PhaseVerification   Phase = "verification"
	PhasePublication    Phase = "publication"
	PhaseVerdict        Phase = "verdict"
	PhaseOpinion        Phase = "opinion"
)

// CheckpointPhase names a milestone.
type CheckpointPhase string

// The milestones.
const (
	AtIntake    CheckpointPhase = "intake"
	AtRoster    CheckpointPhase = "roster"
	AtDispatch  CheckpointPhase = "dispatch"
	AtCollect   CheckpointPhase = "collect"
	AtSynthesis CheckpointPhase = "synthesis"
)

// The statuses that a checkpoint has besides those of a call.
const (
	CheckpointStarted CallStatus = "started"
	CheckpointMissing CallStatus = "missing"
)

// Checkpoint records that a milestone was reached.
type Checkpoint struct {
	Phase  CheckpointPhase `json:"phase"`
	Worker string          `json:"worker"`
	Model  string          `json:"model"`
	Status CallStatus      `json:"status"`
	At     time.Time       `json:"at"`
}
