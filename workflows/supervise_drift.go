package workflows

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/supervise"
)

// driftAuditDue reports whether enough turns have passed, and there is work that no audit has seen as it is.
// Runs of earlier releases have no DriftEvery.
func (s supervision) driftAuditDue() bool {
	every, drift := s.in.Policy.DriftEvery, s.Supervision.Drift
	if every == 0 || len(s.in.Seats.In(run.Auditor)) == 0 || s.Build.Attempts-drift.Turn < every {
		return false
	}
	tree := s.Supervision.Tree
	return tree != "" && tree != drift.Tree && len(s.Build.Reviews) == 0
}

// auditDrift holds unfinished work against the objective. Whatever comes of it, the work goes on, and only the
// final audit can pass it.
func (s supervision) auditDrift(ctx workflow.Context) error {
	auditor := s.in.Seats.In(run.Auditor)[0]
	req := newRequest(auditor, run.KindVerify)
	req.round = run.DriftRound
	answered := false
	s.forEachSeat(ctx, run.Seats{auditor}, func(ctx workflow.Context, _ run.Seat) { answered = s.ask(ctx, req) })
	// The journal tells of a failure. A gap would count against a later commit.
	s.Gaps = slices.DeleteFunc(s.Gaps, func(g state.Gap) bool { return g.Call.IsDriftAudit() })
	if len(s.Amendments) > 0 || s.halted != nil { // it was about another contract, or has been cut off
		s.next = run.PhaseExecution
		return nil
	}
	entry := s.auditEntry()
	entry.Call = req.call
	entry.Blind = req.blind
	if !answered {
		entry.Outcome = supervise.AuditFailed
		entry.Step = req.code.Step()
	}
	noted, _ := s.recordTurn(ctx, activities.JournalEntry{Audit: &entry})
	s.takeCourse(noted.Course)
	if s.Supervision.Drift.InARow >= supervise.RepeatedDrift {
		s.askAboutDrift(ctx, auditor, noted.Drift)
	}
	s.beginTurn()
	return nil
}

func (s supervision) takeCourse(course supervise.Course) {
	drift := &s.Supervision.Drift
	drift.Turn = s.Build.Attempts
	switch course {
	case supervise.OnCourse:
		drift.Tree, drift.InARow = s.Supervision.Tree, 0
	case supervise.Drifted:
		drift.Tree = s.Supervision.Tree
		drift.InARow++
	}
}

// askAboutDrift waits for the user, if there is one who has not spoken already. A message or an amendment ends the
// wait as an answer does.
func (s supervision) askAboutDrift(ctx workflow.Context, auditor run.Seat, found string) {
	if s.in.Policy.Unattended || s.in.Policy.CI || len(s.Messages)+len(s.Amendments) > 0 || s.halted != nil {
		return
	}
	words := fmt.Sprintf("After turn %d the auditor finds again that the work drifts from your objective: %s. "+
		"Is that what you want, or what is the executor to do instead?", s.Build.Attempts, found)
	question := run.Question{
		Text: words, Blocking: true, AskedBy: []string{auditor.Name}, Criteria: []string{supervise.DriftCriterion.ID},
	}
	s.changeControls(ctx, control.Change{Asks: []run.Question{question}})
	s.waitFor(ctx, control.Wait{For: run.ForAnswer, Question: s.Asked(words).ID})
	s.Supervision.Drift.InARow = 0
	s.Supervision.Seen = nil
}
