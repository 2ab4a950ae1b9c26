package run

import "time"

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

// CheckpointPhases lists them all.
var CheckpointPhases = []CheckpointPhase{
	AtIntake, AtRoster, AtDispatch, AtCollect, AtSynthesis,
}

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
