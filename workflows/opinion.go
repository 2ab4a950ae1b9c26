package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

// seekOpinion takes any failure for "continue". Only a call that a reboot has cut off is made again.
func (s supervision) seekOpinion(ctx workflow.Context) error {
	s.next = run.PhaseVerdict
	s.together(ctx, s.in.Seats.In(run.Auditor), func(ctx workflow.Context, seat run.Seat) {
		e := &callRequest{seat: seat, call: run.CallKey{Worker: seat.Name, Kind: run.KindOpinion}, subject: activities.CallSubject{Kind: run.KindOpinion}}
		for range lostTries {
			if s.excluded(seat.Name) || !s.attempt(ctx, e) {
				return
			}
			if e.code != run.CodeLost {
				break
			}
		}
		if e.code == "" && e.reply.Advice == supervise.AdviseAudit {
			s.putForward()
		} else if e.code == "" && s.putQuestions(ctx, e) {
			s.Supervision.Seen = nil
		}
	})
	return nil
}
