// Package state has what a workflow is started with (Input), keeps (Progress) and reports (Status).
// Workflows replay through it, so it does no I/O, and a change of behaviour belongs behind GetVersion.
//
// Its JSON names are stored in run folders and workflow histories: add to them, and never rename or remove one.
package state

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/handoff/follow"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/supervise"
)

// Desk is the name of the field under which programs outside the module reach a run's controls.
type Desk = control.Controls

// Progress is the whole state of one workflow: ids, verdicts, counts and references.
type Progress struct {
	Format int       `json:"format"`
	Phase  run.Phase `json:"phase"`
	// Outcome and Failure are set when the workflow closes.
	Outcome  run.State `json:"outcome,omitempty"`
	Failure  string    `json:"failure,omitempty"`
	EndedAt  time.Time `json:"endedAt,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`
	// Desk holds the controls: the questions, waits, approvals and budget.
	Desk

	Working     int              `json:"working,omitempty"` // seats with work under way that needs no person
	Attempts    []Attempt        `json:"attempts,omitempty"`
	Gaps        []Gap            `json:"gaps,omitempty"`
	Checkpoints []run.Checkpoint `json:"checkpoints,omitempty"`
	Remarks     []string         `json:"remarks,omitempty"` // synod's own troubles that failed nothing
	External    run.Ref          `json:"external,omitzero"`
	// Children are the parts of the child workflows that this workflow has under way.
	Children []string `json:"children,omitempty"`
	// Detached are those of them that were started in an earlier history. ChildCalls counts the calls of ended ones.
	Detached   []string `json:"detached,omitempty"`
	ChildCalls int      `json:"childCalls,omitempty"`
	// Notices counts the control changes that a child has sent up. Partial says that a child was incomplete.
	Notices int  `json:"notices,omitempty"`
	Partial bool `json:"partial,omitempty"`
	// PastLimit means that the run is Partial for good, since a limit has kept part of an answer out of it.
	PastLimit bool `json:"pastLimit,omitempty"`

	// Gate and Obligations are fixed when a build closes, so that a later waiver does not pass what was left undone.
	Gate        run.Gate         `json:"gate,omitempty"`
	Obligations []run.Obligation `json:"obligations,omitempty"`
	// Archives hold the calls that are no longer in Attempts, and Archived counts them.
	Archives []run.Ref `json:"archives,omitempty"`
	Archived int       `json:"archived,omitempty"`

	// Each feature has its own part. The first two are embedded, which keeps their keys at the top of the JSON.
	analysis.Deliberation
	build.Work
	// Parcel is the state of a handoff.
	Parcel      handoff.State   `json:"parcel,omitzero"`
	Supervision supervise.State `json:"supervision,omitzero"`
	Following   follow.State    `json:"following,omitzero"`

	// Ask is set in the state of a question about a finding. In a run's own state, AsksCharged is the number of the last
	// question whose cost is in Budget.
	Ask         *Ask `json:"ask,omitempty"`
	AsksCharged int  `json:"asksCharged,omitempty"`
}

// AddNote adds a note for the report, unless it has many already.
func (p *Progress) AddNote(format string, args ...any) {
	switch {
	case len(p.Remarks) < run.MaxRemarks:
		p.Remarks = append(p.Remarks, fmt.Sprintf(format, args...))
	case len(p.Remarks) == run.MaxRemarks:
		p.Remarks = append(p.Remarks, "Further notes of this kind are left out.")
	}
}

// waitPriority decides which reason a run reports when it waits for several things.
var waitPriority = []run.WaitReason{
	run.ForAnswer, run.ForApproval, run.ForConflict, run.ForSetup, run.ForLogin, run.ForBudget, run.ForLimit,
	run.ForOwnRun, run.ForPull, run.ForRun,
}

// State derives where the run stands. It waits only once no seat and no child has anything left to do.
func (p *Progress) State() (run.State, run.WaitReason) {
	switch {
	case p.Outcome != "":
		return p.Outcome, ""
	case p.Paused, p.WaitsFor(run.ForEdits):
		return run.Paused, ""
	case p.Working > 0, p.childWorks(), p.WaitsFor(run.ForRetry):
		return run.Running, ""
	}
	for _, reason := range waitPriority {
		if p.WaitsFor(reason) {
			return run.Waiting, reason
		}
	}
	return run.Running, ""
}

// childWorks reports whether one of the workflow's child workflows is not idle.
func (p *Progress) childWorks() bool {
	return slices.ContainsFunc(p.Children, func(part string) bool { return len(p.IdleOn(part)) == 0 })
}

// Complete reports whether every analyser, voter and verifier gave a usable answer.
func (p *Progress) Complete() bool {
	return !p.Partial && !slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.Call.Kind.Judges() })
}

// HasVoted reports whether the votes of an analysis are over. It may be open all the same, or have been cut off since.
func (p *Progress) HasVoted() bool { return p.Voted || p.Outcome.Settled() }

// Reopen makes a run that has ended after its votes ready for another round, or for proofs.
// A seat that had failed gets another chance, and one that the user left out does not.
func (p *Progress) Reopen(request control.Reverify) {
	if p.Outcome.Settled() {
		p.Reopened = &analysis.Reopened{Synthesis: p.Synthesis}
	}
	p.Voted = true
	p.Phase = run.PhaseVoting
	p.Outcome = ""
	p.Failure = ""
	p.EndedAt = time.Time{}
	p.Deadline = time.Time{}
	p.Excused = slices.Clone(p.LeftOut)
	p.Converged = true
	p.Queue(request)
	p.Revision++
}

// settleAgain ends the further work of a reopened run, and returns the outcome that the run has without it.
func (p *Progress) settleAgain(failure string) run.State {
	p.AddNote("The votes or proofs that `synod reverify` asked for were cut off: %s. What was settled before that stands.",
		cmp.Or(failure, "the run was cancelled"))
	p.Synthesis = cmp.Or(p.Synthesis, p.Reopened.Synthesis)
	if p.Complete() {
		return run.Done
	}
	return run.Incomplete
}

// Close ends the run. A call that is still open was cut short. A run that has been settled once stays settled.
func (p *Progress) Close(outcome run.State, failure string, at time.Time) {
	if p.Reopened != nil && !outcome.Settled() {
		outcome = p.settleAgain(failure)
		failure = ""
	}
	p.Reopened = nil
	p.Phase = run.PhaseClosed
	p.Outcome = outcome
	p.Failure = failure
	p.EndedAt = at
	p.Paused = false
	p.Working = 0
	p.Waits = nil
	p.Held = nil
	p.Requests, p.ProofRequests = nil, nil
	p.Children, p.Detached, p.Idle = nil, nil, nil
	for i := range p.Attempts {
		if attempt := &p.Attempts[i]; attempt.EndedAt.IsZero() {
			attempt.EndedAt = at
			attempt.Code = run.CodeCancelled
		}
	}
	for i := range p.Stages {
		if p.Stages[i].State == build.StageRunning {
			p.Stages[i].State = build.StageFailed
		}
	}
}
