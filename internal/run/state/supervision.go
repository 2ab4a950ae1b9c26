package state

import (
	"slices"
	"strings"
	"time"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

// maxEdited bounds the paths of the user's edits that an executor is told of.
const maxEdited = 200

// ClaimDone puts supervised work forward for its checks and its audit. Of an unchanged commit, only receipts that
// passed still stand.
func (p *Progress) ClaimDone() {
	p.Build.Receipts = slices.DeleteFunc(p.Build.Receipts, func(result build.CheckResult) bool {
		if !result.Passed {
			p.Build.Earlier = append(p.Build.Earlier, result.File)
		}
		return !result.Passed
	})
	p.Supervision.Claimed = true
	p.Build.Reviews = nil
	p.Build.Repeated = false
}

// NoteEdits makes a commit with the user's edits the result of a supervised run. Its build has moved there already.
func (p *Progress) NoteEdits(commit, tree string, paths []string) {
	supervised := &p.Supervision
	edited := text.Union(supervised.Edited, paths)
	supervised.Edited = edited[:min(len(edited), maxEdited)]
	supervised.Tree = tree
	supervised.Grounds = ""
	supervised.Seen = nil
	p.Result = commit
	p.Build.Reason = ""
}

// PhaseAfterEdits has the user's edits judged before another turn is paid for, unless a message waits for that turn.
// Checks alone cannot tell that work is finished, so without an auditor that needs the executor's claim.
func (p *Progress) PhaseAfterEdits(seats run.Seats, turnsLeft bool) run.Phase {
	canBeDone := p.Supervision.Claimed || len(seats.In(run.Auditor)) > 0
	switch {
	case turnsLeft && (len(p.Messages) > 0 || !canBeDone):
		return run.PhaseExecution
	case !canBeDone:
		return run.PhaseVerdict
	default:
		p.ClaimDone()
		return run.PhaseChecks
	}
}

// TakeBackResult forgets that supervised work was done, and what a handoff that pushed nothing made of it.
func (p *Progress) TakeBackResult() {
	p.Supervision.Grounds = ""
	p.Parcel = handoff.State{}
}

// ReopenForTurns makes a supervised run that has ended ready to go on. All that it has learnt and spent stays.
// edited means that NoteEdits has just been called.
func (p *Progress) ReopenForTurns(seats run.Seats, edited bool) {
	unjudged := p.Supervision.Claimed && !p.Build.GaveUp // it ended for want of a verdict, or of a push
	switch {
	case len(seats.In(run.TestWriter)) > 0 && p.Build.Attempts == 0 && p.Build.Commit == "":
		p.Phase = run.PhaseTests
	case edited, unjudged:
		p.Phase = p.PhaseAfterEdits(seats, true)
	default:
		p.Phase = run.PhaseExecution
	}
	// Only what was unmet still holds of why it gave up.
	_, unmet, _ := strings.Cut(p.Build.Reason, "; ")
	p.Build.Reason = ""
	if p.Build.GaveUp {
		p.Build.Reason = unmet
	}
	p.Build.GaveUp = false
	p.TakeBackResult()
	p.Supervision.Seen = nil
	p.Supervision.Idle = 0
	p.Supervision.Reopened = true
	p.Gate, p.Obligations = "", nil
	p.Outcome, p.Failure = "", ""
	p.EndedAt, p.Deadline = time.Time{}, time.Time{}
	p.Decision = nil
	p.Excused = slices.Clone(p.LeftOut)
	p.Revision++
}
