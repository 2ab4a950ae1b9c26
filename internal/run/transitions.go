package run

import (
	"encoding/json"
	"slices"
	"time"
)

// NewProgress is the state of a loop that has not begun.
func NewProgress(from Foundation) *Progress {
	p := &Progress{Format: Format, Phase: PhaseIntake, Desk: Desk{Revision: 1, Waivers: from.Waivers}, Approval: from.Approval, Stages: from.Stages}
	p.Planning.Draft, p.Build.Base, p.Build.Commit = from.Draft, from.Base, from.Commit
	if p.Supervision.Contract = from.Contract; from.Contract.Path != "" {
		p.Build.Purpose = OfContract
	}
	return p
}

// State derives where the run stands. It waits only once no seat and no child has anything left to do.
func (p *Progress) State() (State, WaitReason) {
	switch {
	case p.Outcome != "":
		return p.Outcome, ""
	case p.Paused, slices.ContainsFunc(p.Waits, func(w Wait) bool { return w.For == ForEdits }):
		return Paused, ""
	case p.Working > 0, p.childWorks():
		return Running, ""
	}
	for _, reason := range []WaitReason{ForAnswer, ForApproval, ForConflict, ForSetup, ForLogin, ForBudget, ForLimit} {
		if slices.ContainsFunc(p.Waits, func(w Wait) bool { return w.For == reason }) {
			return Waiting, reason
		}
	}
	return Running, ""
}

// Complete reports whether every analyser, voter and verifier gave a usable answer.
func (p *Progress) Complete() bool {
	return !p.Partial && !slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.Call.Kind.Judges() })
}

// AnsweredBlind reports whether the call gave its answer with no tool that worked.
func (p *Progress) AnsweredBlind(call CallKey) bool {
	return slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.Blind && g.Call == call })
}

// Claims lists everything that the analysers raised.
func (p *Progress) Claims() []Claim {
	var claims []Claim
	for _, a := range p.Analyses {
		claims = append(claims, a.Claims...)
	}
	return claims
}

// Reopen makes a settled run ready for another voting round.
// A seat that had failed gets another chance, and one that the user left out does not.
func (p *Progress) Reopen(request Reverify) {
	p.Phase, p.Outcome, p.EndedAt, p.Deadline = PhaseVoting, "", time.Time{}, time.Time{}
	p.Excused, p.Converged, p.Requests = slices.Clone(p.LeftOut), true, []Reverify{request}
	p.Revision++
}

// Close ends the run. A call that is still open was cut short.
func (p *Progress) Close(outcome State, failure string, at time.Time) {
	p.Phase, p.Outcome, p.Failure, p.EndedAt = PhaseClosed, outcome, failure, at
	p.Paused, p.Working, p.Waits, p.Held, p.Requests = false, 0, nil, nil, nil
	p.Children, p.Idle = nil, nil
	for i := range p.Attempts {
		if attempt := &p.Attempts[i]; attempt.EndedAt.IsZero() {
			attempt.EndedAt, attempt.Code = at, CodeCancelled
		}
	}
	for i := range p.Stages {
		if p.Stages[i].State == StageRunning {
			p.Stages[i].State = StageFailed
		}
	}
}

// NextAttempt is the number of the next call of that seat, kind and round.
func (p *Progress) NextAttempt(key CallKey) int {
	next := 1
	for _, attempt := range p.Attempts {
		if key.Attempt = attempt.Key.Attempt; key == attempt.Key {
			next = max(next, key.Attempt+1)
		}
	}
	return next
}

// AnswerWith is the file of the answer in which a claim was raised.
func (p *Progress) AnswerWith(claim Claim) Ref {
	for _, analysis := range p.Analyses {
		for _, attempt := range p.Attempts {
			if attempt.Key == analysis.Call && analysis.Call.Worker == claim.Worker {
				return attempt.Answer
			}
		}
	}
	return Ref{}
}

// Heal closes a voter's gaps as far as it has now been heard on the cases.
func (p *Progress) Heal(worker string, cases []string) {
	for i := range p.Gaps {
		if gap := &p.Gaps[i]; gap.Call.Worker == worker {
			gap.Missed = slices.DeleteFunc(slices.Clone(gap.Missed), func(id string) bool { return slices.Contains(cases, id) })
		}
	}
	p.Gaps = slices.DeleteFunc(p.Gaps, func(g Gap) bool { return g.Call.Kind == KindReverify && len(g.Missed) == 0 })
}

// Clone is a copy that shares nothing.
//
//workflowcheck:ignore The state holds no map, so its JSON is always the same.
func Clone[State *Progress | Desk](state State) (clone State) {
	data, _ := json.Marshal(state) // plain data, which cannot fail either way
	_ = json.Unmarshal(data, &clone)
	return clone
}
