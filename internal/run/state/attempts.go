package state

import (
	"slices"
	"time"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// Attempt is one paid call. EndedAt is zero while it runs.
type Attempt struct {
	Key       run.CallKey   `json:"key"`
	StartedAt time.Time     `json:"startedAt"`
	EndedAt   time.Time     `json:"endedAt,omitzero"`
	Code      run.ErrorCode `json:"code,omitempty"`
	Usage     *run.Usage    `json:"usage,omitempty"`
	Answer    run.Ref       `json:"answer,omitzero"`
	// Fault is synod's own error, for CodeInternal; a provider's words stay in the call's folder.
	Fault    string       `json:"fault,omitempty"`
	StandIn  *run.Seat    `json:"standIn,omitempty"`
	Tools    run.ToolUse  `json:"tools,omitzero"`
	Commands run.Commands `json:"commands,omitempty"`
}

// Gap is a piece of work for which a seat gave no usable answer, whatever was tried.
type Gap struct {
	Call   run.CallKey   `json:"call"`
	Code   run.ErrorCode `json:"code"`
	Missed []string      `json:"missed,omitempty"` // the findings that a voter was to vote on
	// Blind means that the call did answer, although none of its agent's tools worked. There is no Code then.
	Blind bool `json:"blind,omitempty"`
	// Objected means that the answer could not be read, but plainly holds something against the work.
	Objected bool `json:"objected,omitempty"`
}

// Past is what can be moved into an archive.
type Past struct {
	Attempts []Attempt
	Receipts []run.Ref
}

// NextAttempt is the number of the next call of that seat, kind and round.
func (p *Progress) NextAttempt(key run.CallKey) int {
	next := 1
	for _, attempt := range p.Attempts {
		if key.Attempt = attempt.Key.Attempt; key == attempt.Key {
			next = max(next, key.Attempt+1)
		}
	}
	return next
}

// AnsweredBlind reports whether the call gave its answer with no tool that worked.
func (p *Progress) AnsweredBlind(call run.CallKey) bool {
	return slices.ContainsFunc(p.Gaps, func(g Gap) bool { return g.Blind && g.Call == call })
}

// UnreadObjectors lists the verifiers whose objection to the commit could not be read.
func (p *Progress) UnreadObjectors() []string {
	var seats []string
	for _, gap := range p.Gaps {
		if gap.Objected && gap.Call.Kind == run.KindVerify {
			seats = append(seats, gap.Call.Worker)
		}
	}
	return seats
}

// Heal closes a voter's gaps as far as it has now been heard on the cases.
func (p *Progress) Heal(worker string, cases []string) {
	for i := range p.Gaps {
		if gap := &p.Gaps[i]; gap.Call.Worker == worker {
			gap.Missed = slices.DeleteFunc(slices.Clone(gap.Missed), func(id string) bool { return slices.Contains(cases, id) })
		}
	}
	p.Gaps = slices.DeleteFunc(p.Gaps, func(g Gap) bool { return g.Call.Kind == run.KindReverify && len(g.Missed) == 0 })
}

// AnswerWith is the file of the answer in which a claim was raised.
func (p *Progress) AnswerWith(claim analysis.Claim) run.Ref {
	for _, submission := range p.Analyses {
		for _, attempt := range p.Attempts {
			if attempt.Key == submission.Call && submission.Call.Worker == claim.Worker {
				return attempt.Answer
			}
		}
	}
	return run.Ref{}
}

// Shed takes the older calls and receipts out of a state that has many. What is still referred to stays.
func (p *Progress) Shed() (past Past, shed bool) {
	const most, least = 40, 12
	if len(p.Attempts) <= most {
		return past, false
	}
	var kept []Attempt
	for i, attempt := range p.Attempts {
		if latest := p.NextAttempt(attempt.Key) == attempt.Key.Attempt+1; latest || i >= len(p.Attempts)-least || attempt.EndedAt.IsZero() {
			kept = append(kept, attempt)
		} else {
			past.Attempts = append(past.Attempts, attempt)
		}
	}
	p.Attempts, past.Receipts, p.Build.Earlier = kept, p.Build.Earlier, nil
	return past, true
}
