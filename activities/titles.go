package activities

import "github.com/synod/synod/internal/run"

// The Web UI's timeline shows a local activity by its name alone. So Publish and WriteCheckpoint are also registered
// under names that say what has happened. Histories keep these like any other name.

// Publisher is Publish under one of its names.
type Publisher = Local[State, None]

// The names of Publish for a run that has been paused, and for one that works again.
const (
	PublishPause  Publisher = "paused"
	PublishResume Publisher = "goes on"
)

// PublishPhase is Publish for a workflow that has entered a phase.
func PublishPhase(phase run.Phase) Publisher { return Publisher("phase: " + phase) }

// PublishWait is Publish for a workflow that has begun to wait.
func PublishWait(reason run.WaitReason) Publisher { return Publisher("waits for: " + reason) }

// Publishers lists every name of Publish.
func Publishers() []Publisher {
	all := []Publisher{Publish, PublishPause, PublishResume}
	for _, phase := range run.Phases {
		all = append(all, PublishPhase(phase))
	}
	for _, reason := range run.WaitReasons {
		all = append(all, PublishWait(reason))
	}
	return all
}

// WriteCheckpointAt is WriteCheckpoint for one milestone.
func WriteCheckpointAt(at run.CheckpointPhase) Local[Milestone, None] {
	return Local[Milestone, None]("checkpoint: " + at)
}
