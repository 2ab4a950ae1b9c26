package workflows

import (
	"cmp"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

// auditTries bounds the audits of one claim that end with no usable answer.
const auditTries = 2

// audit costs nothing while a check fails, or a rejection stands.
func (s supervision) audit(ctx workflow.Context) error {
	if s.builder.backForProof() || !s.builder.needsVerifiers() {
		return nil
	}
	context := s.auditContext()
	repeated := s.builder.repeatRejection(context)
	if repeated {
		return nil
	}
	s.forEachSeat(ctx, s.in.Seats.In(run.Auditor), func(ctx workflow.Context, seat run.Seat) {
		for range auditTries {
			if s.halted != nil || s.auditOnce(ctx, seat) != supervise.AuditFailed {
				return
			}
			if len(s.UnreadObjectors()) > 0 { // another audit might only miss what this one found
				return
			}
		}
	})
	s.builder.keepRejection(context)
	return nil
}

// auditContext is a digest of what can earn the same files another audit: a word of the user's, or a new dispute.
func (s supervision) auditContext() string {
	supervised := s.Supervision
	said := supervised.Delivered + len(s.Messages) + len(s.Answers())
	return run.ShortDigest(supervised.Contract.Digest, fmt.Sprint(said), supervised.Disputed)
}

func (s supervision) auditEntry() supervise.AuditEntry {
	return supervise.AuditEntry{
		Turn: s.Build.Attempts, Commit: s.Build.Head(), Contract: s.Supervision.Contract.Digest,
		Outcome: supervise.AuditHeard,
	}
}

func (s supervision) auditOnce(ctx workflow.Context, auditor run.Seat) supervise.AuditOutcome {
	s.dropGaps(run.KindVerify)
	req := newRequest(auditor, run.KindVerify)
	entry := s.auditEntry()
	answered := s.ask(ctx, req)
	switch {
	case len(s.Amendments) > 0, s.halted != nil:
		entry.Outcome = supervise.AuditDiscarded
		s.dropGaps(run.KindVerify)
	case !answered:
		entry.Outcome = supervise.AuditFailed
		entry.Step = req.code.Step()
		why := cmp.Or(string(req.code), "its seat is left out")
		s.Build.Reason = fmt.Sprintf("the audit failed at the step %q (%s)", entry.Step, why)
	}
	entry.Call = req.call
	entry.Blind = req.blind
	// A finding counts for as long as the journal has it open, whether or not this audit repeats it.
	noted, recorded := s.recordTurn(ctx, activities.JournalEntry{Audit: &entry})
	if recorded && entry.Outcome == supervise.AuditHeard {
		req.reply.Review.Serious = noted.Serious
		s.Build.Reviews = []build.Review{req.reply.Review}
	}
	return entry.Outcome
}

// seekOpinion takes any failure for "continue". Only a call that a reboot has cut off is made again.
func (s supervision) seekOpinion(ctx workflow.Context) error {
	s.next = run.PhaseVerdict
	s.forEachSeat(ctx, s.in.Seats.In(run.Auditor), func(ctx workflow.Context, seat run.Seat) {
		req := newRequest(seat, run.KindOpinion)
		req.call = run.CallKey{Worker: seat.Name, Kind: run.KindOpinion}
		for range lostTries {
			if s.excluded(seat.Name) || !s.attempt(ctx, req) {
				return
			}
			if req.code != run.CodeLost {
				break
			}
		}
		if req.code == "" && req.reply.Advice == supervise.AdviseAudit {
			s.claimDone()
		} else if req.code == "" && s.askUser(ctx, req) {
			s.Supervision.Seen = nil
		}
	})
	return nil
}
