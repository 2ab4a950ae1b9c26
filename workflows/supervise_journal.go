package workflows

import (
	"cmp"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/supervise"
)

// afterAmendments takes up the user's amendments before a phase. They void every verdict, and the claim that led to it.
// It also gives the user the checkout, if they have asked for it.
func (s supervision) afterAmendments(do func(workflow.Context) error) func(workflow.Context) error {
	return func(ctx workflow.Context) error {
		await(ctx, func() bool { return !s.Paused || len(s.Amendments) > 0 || s.held() || s.halted != nil })
		if len(s.Amendments) == 0 && s.held() {
			s.lendCheckout(ctx)
			return nil
		}
		if len(s.Amendments) == 0 {
			return do(ctx)
		}
		request := activities.AmendRequest{Run: s.in.Run, Contract: s.Supervision.Contract, Amendment: s.Amendments[0]}
		contract, done := retryUntilHalted(ctx, s.runner, func() (run.Ref, error) {
			return executeLocal(ctx, activities.Amend, request)
		})
		if !done {
			return nil
		}
		s.Amendments = s.Amendments[1:]
		s.Waivers = s.builder.releases() // released tests may have been changed since
		s.Build.Reason = ""
		s.Build.Criteria = nil
		s.Supervision.Contract = contract
		s.Supervision.Amended = true
		s.Supervision.Claimed = false
		s.Supervision.Seen = nil
		s.Supervision.Grounds = ""
		s.Supervision.Drift = supervise.DriftState{Turn: s.Supervision.Drift.Turn}
		suspects := s.Build.Suspects
		s.Build.MoveTo(s.Build.Commit)
		s.Build.Suspects = suspects // the files are the same
		switch {
		case s.Phase == run.PhaseTests:
			s.next = s.Phase
		case s.turnsLeft():
			s.next = run.PhaseExecution
		default:
			s.Supervision.Claimed = true
			s.next = run.PhaseChecks
		}
		return nil
	}
}

// recordTurn enters a turn or an audit in the journal.
func (s supervision) recordTurn(ctx workflow.Context, entry activities.JournalEntry) (activities.JournalSummary, bool) {
	entry.State = s.state()
	noted, done := retryUntilHalted(ctx, s.runner, func() (activities.JournalSummary, error) {
		if s.readsCodeOnHost(ctx) {
			return executeWithState(ctx, activities.RecordTurnOnHost, entry.State, entry.Audit)
		}
		return executeLocal(ctx, activities.RecordTurn, entry)
	})
	if done {
		s.Supervision.Journal = noted.Journal
		s.Supervision.Open = noted.Open
		s.Supervision.Disputed = noted.Disputed
		s.Build.Suspects = cmp.Or(noted.Suspects, s.Build.Suspects)
	}
	return noted, done
}

// archive keeps the state, and with it the time for a turn, from growing with the turns. If it fails, the next turn
// tries again.
func (s supervision) archive(ctx workflow.Context) {
	shorter := s.state()
	past, shed := shorter.Progress.Shed()
	if !shed {
		return
	}
	file, err := executeLocal(ctx, activities.Archive, activities.ArchiveRequest{State: s.state(), Past: past})
	if err == nil {
		s.Attempts = shorter.Progress.Attempts
		s.Build.Earlier = nil
		s.Archives = append(s.Archives, file)
		s.Archived += len(past.Attempts)
	}
}
