package workflows

import (
	"cmp"
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/supervise"
	"github.com/synod/synod/internal/text"
)

const (
	// supervisedEvents keeps each history of a long run quick to replay.
	supervisedEvents = 1500
	// maxSeenStates is how many of its latest states a run remembers, to notice that it goes in circles.
	maxSeenStates = 20
)

// Supervise is the build loop with one long conversation: the executor gets turn after turn until its contract is
// provably met.
func Supervise(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	s := supervision{r, builder{runner: r}}
	return r.run(ctx, definition{
		name:  run.WorkflowSupervise,
		roles: []run.Role{run.Executor},
		phases: s.builder.withAcceptanceTests(s.afterAmendments(s.builder.writeTests), []phase{
			{run.PhaseIntake, r.intake},
			{run.PhaseExecution, s.afterAmendments(s.takeTurn)},
			{run.PhaseOpinion, s.afterAmendments(s.seekOpinion)},
			{run.PhaseChecks, s.afterAmendments(s.builder.check)},
			{run.PhaseVerification, s.afterAmendments(s.audit)},
			{run.PhaseVerdict, s.afterAmendments(s.decide)},
			{run.PhaseApproval, s.afterAmendments(s.seekApproval)},
			{run.PhaseDrift, s.afterAmendments(s.auditDrift)},
			{run.PhasePublication, s.afterAmendments(s.handOff)},
		}),
		obligations:          gate.OfSupervision,
		maxEvents:            supervisedEvents,
		readersEndByDeadline: true,
	})
}

type supervision struct {
	*runner
	builder builder
}

func (s supervision) turnsLeft() bool {
	return s.Build.Attempts < cmp.Or(s.MaxTurns, s.in.Policy.MaxTurns)
}

func (s supervision) takeTurn(ctx workflow.Context) error {
	supervised := &s.Supervision
	s.archive(ctx)
	if !s.awaitBudget(ctx, "") || !s.builder.setUp(ctx, s.builder.executor().Name) {
		s.next = s.Phase
		return nil
	}
	if s.Build.Attempts == 0 || len(s.Messages) > 0 {
		supervised.Seen = []string{s.stateDigest()}
		supervised.Idle = 0
	}
	supervised.Told = s.Messages
	s.Messages = nil
	supervised.Delivered += len(supervised.Told)
	s.dropGaps(run.KindExecute)
	reason := agent.AfterTurn
	if supervised.Reopened { // the old conversation knows the paths of a checkout that another run may have by now
		reason = ""
	}
	req, answered := s.builder.attemptWork(ctx, reason)
	// What a turn did before it was cut short is kept too.
	if s.Build.Violation == nil && req.writesChecked {
		if committed := s.builder.commit(ctx, &req.call); committed.Commit != "" {
			s.Result = committed.Commit
			supervised.Tree = committed.Tree
		}
	}
	supervised.Last = req.call
	supervised.Claimed = answered && req.reply.Done
	supervised.Amended = false
	supervised.Reopened = false
	supervised.Edited = nil
	s.recordTurn(ctx, activities.JournalEntry{})
	supervised.Told = nil
	// After these failures the executor still gets its next turn.
	goesOn := []run.ErrorCode{run.CodeViolation, run.CodeTimeout, run.CodeInvalidAnswer, run.CodeOutputLimit}
	switch {
	case supervised.Claimed:
		s.claimDone()
	case answered:
	case slices.Contains(goesOn, req.code):
		s.next = run.PhaseVerdict
	default:
		s.builder.failExecution("the executor gave no usable answer")
	}
	return nil
}

func (s supervision) claimDone() {
	s.ClaimDone()
	s.next = run.PhaseChecks
}

func (s supervision) decide(ctx workflow.Context) error {
	standing, audited := s.builder.standing(), len(s.in.Seats.In(run.Auditor)) > 0
	if !audited {
		standing.Unverified = nil
	}
	switch {
	case !s.Supervision.Claimed:
		s.nextTurn(cmp.Or(s.Build.Reason, "the executor has not said that it is done"))
	case audited && s.builder.needsVerifiers() && len(s.Build.Reviews) == 0:
		s.next = run.PhaseClosed
	case s.Build.ReviewedBlind(): // it can close no finding, so further turns would lead nowhere
		s.leaveUndecided("the auditor had no tool that worked")
	case !audited && s.AnsweredBlind(s.Supervision.Last):
		s.leaveUndecided("the executor had no tool that worked, and no auditor has checked its claim")
	case needsUser(standing) && len(s.Messages) == 0:
		s.builder.referToUser(ctx, standing.Uncheckable)
	case !standing.Unopposed():
		s.Build.Reason = standing.Shortfall()
		s.nextTurn(s.Build.Reason)
	case len(s.Messages) > 0 && s.turnsLeft():
		s.next = run.PhaseExecution
	case s.Result == "": // nothing had to change, and the result has its branch all the same
		s.next = s.Phase
		if s.builder.branch(ctx, s.Build.Head(), "") {
			s.Result = s.Build.Head()
		}
	default:
		s.conclude(audited)
	}
	return nil
}

// conclude is for work that has nothing against it. If no check has proved it, the user's approval comes next.
func (s supervision) conclude(audited bool) {
	standing := s.builder.standing()
	switch {
	case slices.Contains(standing.Unverified, build.ProofID):
		s.leaveUndecided("the proof of the tests is inconclusive, and there is no auditor to judge them")
	case standing.Proved && audited:
		s.pass(supervise.ByChecksAndAudit)
	case standing.Proved:
		s.pass(supervise.ByChecksOnly)
	default:
		s.Build.Reason = ""
	}
}

// seekApproval is for work that no check has proved: an audit alone is not enough to pass it.
func (s supervision) seekApproval(ctx workflow.Context) error {
	if len(s.Messages) == 0 || !s.turnsLeft() {
		s.waitFor(ctx, control.Wait{For: run.ForApproval})
	}
	decision := s.Decision
	s.changeControls(ctx, control.Change{Decided: true})
	switch {
	case decision == nil || len(s.Amendments) > 0:
		s.next = run.PhaseVerdict
	case decision.Approved:
		s.pass(supervise.ByApproval)
	default:
		s.takeRejection(decision.Reason)
	}
	return nil
}

func (s supervision) takeRejection(reason string) {
	s.Messages = append(s.Messages, "I reject the work as it is: "+reason)
	s.Supervision.Seen = nil
	s.nextTurn("the user rejected the work")
}

func (s supervision) pass(grounds supervise.Grounds) {
	s.Supervision.Grounds = grounds
	s.Build.Reason = ""
	s.next = run.PhaseClosed
	if s.in.Policy.Handoff { // no release could start a supervised run with it
		s.next = run.PhasePublication
	}
}

func (s supervision) leaveUndecided(reason string) {
	s.Build.Reason = reason
	s.next = run.PhaseClosed
}

// stateDigest is a digest of the tree and of all that stands against it.
func (s supervision) stateDigest() string {
	standing := s.builder.standing()
	parts := slices.Concat([]string{s.Supervision.Tree, s.Supervision.Open}, standing.Failing, standing.Failed)
	return run.ShortDigest(parts...)
}

// nextTurn starts another turn, unless the turns are used up or lead nowhere.
func (s supervision) nextTurn(unmet string) {
	supervised := &s.Supervision
	supervised.Idle++
	if !slices.Contains(supervised.Seen, s.stateDigest()) || len(s.Messages) > 0 {
		supervised.Seen = append(supervised.Seen[max(len(supervised.Seen)-maxSeenStates, 0):], s.stateDigest())
		supervised.Idle = 0
	}
	switch {
	case !s.turnsLeft():
		s.builder.fail(fmt.Sprintf("out of turns after %d; %s", s.Build.Attempts, unmet))
	case supervised.Idle >= s.in.Policy.IdleTurns:
		s.builder.fail(fmt.Sprintf("no progress in %s; %s", text.Count(supervised.Idle, "turn"), unmet))
	case s.Phase != run.PhaseVerdict: // the user has just rejected the work, and expects it to go on
		s.next = run.PhaseExecution
	case s.driftAuditDue():
		s.next = run.PhaseDrift
	default:
		s.beginTurn()
	}
}

func (s supervision) beginTurn() {
	s.next = run.PhaseExecution
	if s.in.Policy.Stepwise && !s.held() {
		s.Pause(control.Pause{})
		s.controlsChanged()
	}
}
