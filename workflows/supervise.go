package workflows

import (
	"cmp"
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

const (
	// auditTries bounds the audits of one claim that end with no usable answer.
	auditTries = 2
	// remembered is how many of its latest states a run knows again.
	remembered = 20
)

// Supervise is the build loop with one long conversation: the executor gets turn after turn until its contract is provably met.
func Supervise(ctx workflow.Context, in Input) (Status, error) {
	s := supervision{stage{builder{newRunner(in)}}}
	return s.conduct(ctx, run.WorkflowSupervise, []phase{
		{run.PhaseIntake, s.intake},
		{run.PhaseExecution, s.underContract(s.takeTurn)},
		{run.PhaseOpinion, s.underContract(s.seekOpinion)},
		{run.PhaseChecks, s.underContract(s.check)},
		{run.PhaseVerification, s.underContract(s.audit)},
		{run.PhaseVerdict, s.underContract(s.conclude)},
		{run.PhaseApproval, s.underContract(s.seekApproval)},
	})
}

type supervision struct{ stage }

func (s supervision) turnsLeft() bool {
	return s.Build.Attempts < cmp.Or(s.MaxTurns, s.in.Policy.MaxTurns)
}

// underContract takes up the user's amendments before a phase. They void every verdict, and the claim that led to it.
func (s supervision) underContract(do func(workflow.Context) error) func(workflow.Context) error {
	return func(ctx workflow.Context) error {
		await(ctx, func() bool { return !s.Paused || len(s.Amendments) > 0 || s.halted != nil })
		if len(s.Amendments) == 0 {
			return do(ctx)
		}
		order := activities.AmendRequest{Run: s.in.Run, Contract: s.Supervision.Contract, Amendment: s.Amendments[0]}
		contract, done := insist(ctx, s.builder, func() (run.Ref, error) { return locally(ctx, activities.Amend, order) })
		if !done {
			return nil
		}
		s.Amendments, s.Waivers, s.Build.Reason, s.Build.Criteria = s.Amendments[1:], nil, "", nil
		s.Supervision.Contract, s.Supervision.Amended, s.Supervision.Claimed, s.Supervision.Seen = contract, true, false, nil
		suspects := s.Build.Suspects
		s.Build.MoveTo(s.Build.Commit)
		s.Build.Suspects = suspects // the files are the same
		if s.turnsLeft() {
			s.next = run.PhaseExecution
		} else {
			s.Supervision.Claimed, s.next = true, run.PhaseChecks
		}
		return nil
	}
}

func (s supervision) takeTurn(ctx workflow.Context) error {
	watch := &s.Supervision
	if s.archive(ctx); !s.afford(ctx, "") || !s.setUp(ctx, s.executor().Name) {
		s.next = s.Phase
		return nil
	}
	if s.Build.Attempts == 0 || len(s.Messages) > 0 {
		watch.Seen, watch.Idle = []string{s.position()}, 0
	}
	watch.Told, s.Messages = s.Messages, nil
	watch.Delivered += len(watch.Told)
	s.forget(run.KindExecute)
	e, answered := s.work(ctx, agent.AfterTurn)
	// What a turn did before it was cut short is kept too.
	if s.Build.Violation == nil && e.audited {
		if committed := s.commit(ctx, &e.call); committed.Commit != "" {
			s.Result, watch.Tree = committed.Commit, committed.Tree
		}
	}
	watch.Last, watch.Claimed, watch.Amended = e.call, answered && e.reply.Done, false
	s.minute(ctx, activities.JournalEntry{})
	watch.Told = nil
	switch goesOn := []run.ErrorCode{run.CodeViolation, run.CodeTimeout, run.CodeInvalidAnswer, run.CodeOutputLimit}; {
	case watch.Claimed:
		s.putForward()
	case answered:
	case slices.Contains(goesOn, e.code):
		s.next = run.PhaseVerdict
	default:
		s.fail("the executor gave no usable answer")
	}
	return nil
}

// putForward has the work checked and audited. Of an unchanged commit, only receipts that passed still stand.
func (s supervision) putForward() {
	s.Build.Receipts = slices.DeleteFunc(s.Build.Receipts, func(proof build.CheckResult) bool {
		if !proof.Passed {
			s.Build.Earlier = append(s.Build.Earlier, proof.File)
		}
		return !proof.Passed
	})
	s.Supervision.Claimed, s.Build.Reviews, s.next = true, nil, run.PhaseChecks
	s.Build.Repeated = false
}

// audit costs nothing while a check fails, or a rejection stands.
func (s supervision) audit(ctx workflow.Context) error {
	if !s.needsVerifiers() {
		return nil
	}
	context := s.auditContext()
	repeated := s.repeatRejection(context)
	if repeated {
		return nil
	}
	s.together(ctx, s.in.Seats.In(run.Auditor), func(ctx workflow.Context, seat run.Seat) {
		for range auditTries {
			if s.halted != nil || s.hear(ctx, seat) != supervise.AuditFailed {
				return
			}
			if len(s.UnreadObjectors()) > 0 { // another audit might only miss what this one found
				return
			}
		}
	})
	s.keepRejection(context)
	return nil
}

// auditContext is a digest of what can earn the same files another audit: a word of the user's, or a new dispute.
func (s supervision) auditContext() string {
	watch := s.Supervision
	said := watch.Delivered + len(s.Messages) + len(s.Answers())
	return run.ShortDigest(watch.Contract.Digest, fmt.Sprint(said), watch.Disputed)
}

func (s supervision) hear(ctx workflow.Context, auditor run.Seat) supervise.AuditOutcome {
	s.forget(run.KindVerify)
	e := &callRequest{seat: auditor, subject: activities.CallSubject{Kind: run.KindVerify}}
	entry := supervise.AuditEntry{Turn: s.Build.Attempts, Commit: s.Build.Head(), Contract: s.Supervision.Contract.Digest, Outcome: supervise.AuditHeard}
	switch answered := s.consult(ctx, e); {
	case len(s.Amendments) > 0, s.halted != nil:
		entry.Outcome = supervise.AuditDiscarded
		s.forget(run.KindVerify)
	case !answered:
		entry.Outcome, entry.Step = supervise.AuditFailed, e.code.Step()
		s.Build.Reason = fmt.Sprintf("the audit failed at the step %q (%s)", entry.Step, cmp.Or(string(e.code), "its seat is left out"))
	}
	entry.Call, entry.Blind = e.call, e.blind
	// A finding counts for as long as the journal has it open, whether or not this audit repeats it.
	if serious, noted := s.minute(ctx, activities.JournalEntry{Audit: &entry}); noted && entry.Outcome == supervise.AuditHeard {
		e.reply.Review.Serious = serious
		s.Build.Reviews = []build.Review{e.reply.Review}
	}
	return entry.Outcome
}

func (s supervision) conclude(ctx workflow.Context) error {
	standing, audited := s.standing(), len(s.in.Seats.In(run.Auditor)) > 0
	if !audited {
		standing.Unverified = nil
	}
	switch {
	case !s.Supervision.Claimed:
		s.carryOn(cmp.Or(s.Build.Reason, "the executor has not said that it is done"))
	case audited && s.needsVerifiers() && len(s.Build.Reviews) == 0:
		s.next = run.PhaseClosed
	case s.Build.ReviewedBlind(): // it can close no finding, so further turns would lead nowhere
		s.leaveUndecided("the auditor had no tool that worked")
	case !audited && s.AnsweredBlind(s.Supervision.Last):
		s.leaveUndecided("the executor had no tool that worked, and no auditor has checked its claim")
	case needsUser(standing) && len(s.Messages) == 0:
		s.referToUser(ctx, standing.Uncheckable)
	case !standing.Unopposed():
		s.Build.Reason = standing.Shortfall()
		s.carryOn(s.Build.Reason)
	case len(s.Messages) > 0 && s.turnsLeft():
		s.next = run.PhaseExecution
	case s.Result == "": // nothing had to change, and the result has its branch all the same
		if s.next = s.Phase; s.branch(ctx, s.Build.Head(), "") {
			s.Result = s.Build.Head()
		}
	case standing.Proved && audited:
		s.pass(supervise.ByChecksAndAudit)
	case standing.Proved:
		s.pass(supervise.ByChecksOnly)
	default:
		s.Build.Reason = ""
	}
	return nil
}

// seekApproval is for work that no check has proved: an audit alone certifies nothing.
func (s supervision) seekApproval(ctx workflow.Context) error {
	if len(s.Messages) == 0 || !s.turnsLeft() {
		s.waitFor(ctx, control.Wait{For: run.ForApproval})
	}
	decision := s.Decision
	switch s.post(ctx, control.Change{Decided: true}); {
	case decision == nil || len(s.Amendments) > 0:
		s.next = run.PhaseVerdict
	case decision.Approved:
		s.pass(supervise.ByApproval)
	default:
		s.Messages, s.Supervision.Seen = append(s.Messages, "I reject the work as it is: "+decision.Reason), nil
		s.carryOn("the user rejected the work")
	}
	return nil
}

func (s supervision) pass(grounds supervise.Grounds) {
	s.Supervision.Grounds, s.Build.Reason, s.next = grounds, "", run.PhaseClosed
}

func (s supervision) leaveUndecided(reason string) {
	s.Build.Reason, s.next = reason, run.PhaseClosed
}

// position is a digest of the tree and of all that stands against it.
func (s supervision) position() string {
	standing := s.standing()
	return run.ShortDigest(slices.Concat([]string{s.Supervision.Tree, s.Supervision.Open}, standing.Failing, standing.Failed)...)
}

// carryOn starts another turn, unless the turns are used up or lead nowhere.
func (s supervision) carryOn(unmet string) {
	watch := &s.Supervision
	if watch.Idle++; !slices.Contains(watch.Seen, s.position()) || len(s.Messages) > 0 {
		watch.Seen, watch.Idle = append(watch.Seen[max(len(watch.Seen)-remembered, 0):], s.position()), 0
	}
	switch {
	case !s.turnsLeft():
		s.fail(fmt.Sprintf("out of turns after %d; %s", s.Build.Attempts, unmet))
	case watch.Idle >= s.in.Policy.IdleTurns:
		s.fail(fmt.Sprintf("no progress in %s; %s", text.Count(watch.Idle, "turn"), unmet))
	default:
		if s.next = run.PhaseExecution; s.in.Policy.Stepwise && s.Phase != run.PhaseApproval {
			s.Pause(control.Pause{})
			s.controlsChanged()
		}
	}
}

// minute enters a turn or an audit in the journal, and returns the number of serious findings that stand.
func (s supervision) minute(ctx workflow.Context, minutes activities.JournalEntry) (serious int, done bool) {
	minutes.State = s.state()
	noted, done := insist(ctx, s.builder, func() (activities.JournalSummary, error) {
		if s.readsCodeOnHost(ctx) {
			return executeWithState(ctx, activities.RecordTurnOnHost, minutes.State, minutes.Audit)
		}
		return locally(ctx, activities.RecordTurn, minutes)
	})
	if done {
		s.Supervision.Journal, s.Supervision.Open = noted.Journal, noted.Open
		s.Supervision.Disputed = noted.Disputed
		s.Build.Suspects = cmp.Or(noted.Suspects, s.Build.Suspects)
	}
	return noted.Serious, done
}

// archive keeps the state, and with it the time for a turn, from growing with the turns. If it fails, the next turn tries again.
func (s supervision) archive(ctx workflow.Context) {
	shorter := s.state()
	past, shed := shorter.Progress.Shed()
	if !shed {
		return
	}
	file, err := locally(ctx, activities.Archive, activities.ArchiveRequest{State: s.state(), Past: past})
	if err == nil {
		s.Attempts, s.Build.Earlier = shorter.Progress.Attempts, nil
		s.Archives, s.Archived = append(s.Archives, file), s.Archived+len(past.Attempts)
	}
}
