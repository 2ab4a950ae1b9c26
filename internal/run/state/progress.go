package state

import (
	"fmt"
	"slices"
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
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
	// Outcome and Failure are set when the loop closes.
	Outcome  run.State `json:"outcome,omitempty"`
	Failure  string    `json:"failure,omitempty"`
	EndedAt  time.Time `json:"endedAt,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`
	Desk

	Working     int              `json:"working,omitempty"` // seats with work under way that needs no person
	Attempts    []Attempt        `json:"attempts,omitempty"`
	Gaps        []Gap            `json:"gaps,omitempty"`
	Checkpoints []run.Checkpoint `json:"checkpoints,omitempty"`
	Remarks     []string         `json:"remarks,omitempty"` // synod's own troubles that failed nothing
	External    run.Ref          `json:"external,omitzero"`
	// Children are the parts of the child workflows that this loop has under way.
	Children []string `json:"children,omitempty"`
	// Notices counts what a child has sent to the root. Partial says that a child was incomplete.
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
	Parcel      handoff.State   `json:"parcel,omitzero"`
	Supervision supervise.State `json:"supervision,omitzero"`
}

// childWorks reports whether one of the loop's child workflows is not idle.
func (p *Progress) childWorks() bool {
	return slices.ContainsFunc(p.Children, func(part string) bool { return len(p.IdleOn(part)) == 0 })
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

// State derives where the run stands. It waits only once no seat and no child has anything left to do.
func (p *Progress) State() (run.State, run.WaitReason) {
	switch {
	case p.Outcome != "":
		return p.Outcome, ""
	case p.Paused, slices.ContainsFunc(p.Waits, func(w control.Wait) bool { return w.For == run.ForEdits }):
		return run.Paused, ""
	case p.Working > 0, p.childWorks():
		return run.Running, ""
	}
	for _, reason := range []run.WaitReason{run.ForAnswer, run.ForApproval, run.ForConflict, run.ForSetup, run.ForLogin, run.ForBudget, run.ForLimit} {
		if slices.ContainsFunc(p.Waits, func(w control.Wait) bool { return w.For == reason }) {
			return run.Waiting, reason
		}
	}
	return run.Running, ""
}

// Complete reports whether every analyser, voter and verifier gave a usable answer.
func (p *Progress) Complete() bool {
	return !p.Partial && !slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.Call.Kind.Judges() })
}

// Reopen makes a settled run ready for another voting round.
// A seat that had failed gets another chance, and one that the user left out does not.
func (p *Progress) Reopen(request control.Reverify) {
	p.Phase, p.Outcome, p.EndedAt, p.Deadline = run.PhaseVoting, "", time.Time{}, time.Time{}
	p.Excused, p.Converged, p.Requests = slices.Clone(p.LeftOut), true, []control.Reverify{request}
	p.Revision++
}

// Close ends the run. A call that is still open was cut short.
func (p *Progress) Close(outcome run.State, failure string, at time.Time) {
	p.Phase, p.Outcome, p.Failure, p.EndedAt = run.PhaseClosed, outcome, failure, at
	p.Paused, p.Working, p.Waits, p.Held, p.Requests = false, 0, nil, nil, nil
	p.Children, p.Idle = nil, nil
	for i := range p.Attempts {
		if attempt := &p.Attempts[i]; attempt.EndedAt.IsZero() {
			attempt.EndedAt, attempt.Code = at, run.CodeCancelled
		}
	}
	for i := range p.Stages {
		if p.Stages[i].State == build.StageRunning {
			p.Stages[i].State = build.StageFailed
		}
	}
}

// StartPoint is what a loop that builds or verifies starts from.
type StartPoint struct {
	// Draft is the user's own plan, from which planning starts.
	Draft    run.Ref         `json:"draft,omitzero"`
	Approval *build.Approval `json:"approval,omitempty"`
	Stages   []build.Node    `json:"stages,omitempty"`
	Waivers  []run.Waiver    `json:"waivers,omitempty"`
	Contract run.Ref         `json:"contract,omitzero"`
	// Base and Commit bound the work that is to be verified or, for a stage, has been done so far.
	Base   string `json:"base,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// New is the state of a loop that has not begun.
func New(from StartPoint) *Progress {
	p := &Progress{Format: run.Format, Phase: run.PhaseIntake, Desk: control.Controls{Revision: 1, Waivers: from.Waivers}}
	p.Approval, p.Stages = from.Approval, from.Stages
	p.Planning.Draft, p.Build.Base, p.Build.Commit = from.Draft, from.Base, from.Commit
	if p.Supervision.Contract = from.Contract; from.Contract.Path != "" {
		p.Build.Purpose = build.OfContract
	}
	return p
}
