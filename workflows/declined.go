package workflows

import (
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// rememberDeclined keeps the reason for a rejection in the root's state, from which the task's later runs get it.
func (r *runner) rememberDeclined(reason string) {
	declined := run.Declined{Run: r.in.Run, What: r.proposed(), Reason: text.Clip(reason, run.MaxDeclinedReason)}
	r.Declined = run.LatestDeclined(append(r.Declined, declined))
}

// proposed is what waits for the user's approval.
func (r *runner) proposed() run.Proposal {
	runType := run.TypeOf(r.in.Type)
	switch {
	case runType.Plans && r.Approval == nil:
		return run.ProposedPlan
	case runType.InTurns && r.Phase != run.PhasePublication:
		return run.ProposedWork
	default:
		return run.ProposedHandoff
	}
}
