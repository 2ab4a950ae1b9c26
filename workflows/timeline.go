package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// position is what the Web UI's timeline tells of a workflow's state.
type position struct {
	phase  run.Phase
	state  run.State
	reason run.WaitReason
}

// position goes by a child's own waits, since its copy of the controls has those of the whole run.
func (r *runner) position() position {
	at := position{phase: r.Phase}
	at.state, at.reason = r.State()
	if r.isRoot() || r.Paused {
		return at
	}
	var own []control.Wait
	for _, waits := range r.blocked {
		own = append(own, *waits...)
	}
	if idle := r.idleOn(own...); len(idle) > 0 {
		return position{r.Phase, run.Waiting, idle[0].For}
	}
	return position{phase: r.Phase, state: run.Running}
}

// nextPublisher names the next record after what has happened since the last.
func (r *runner) nextPublisher(ctx workflow.Context) activities.Publisher {
	if !keepsHistoryShort(ctx) {
		return activities.Publish
	}
	before := r.titled
	r.titled = r.position()
	switch {
	case r.titled == before:
		return activities.Publish
	case r.titled.state == run.Waiting:
		return activities.PublishWait(r.titled.reason)
	case r.titled.state == run.Paused:
		return activities.PublishPause
	case r.Phase != before.phase && slices.Contains(run.Phases, r.Phase):
		return activities.PublishPhase(r.Phase)
	default:
		return activities.PublishResume
	}
}
