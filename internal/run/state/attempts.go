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
	Fault string `json:"fault,omitempty"`
	// StandIn is the substitute that made the call in place of the roster's seat.
	StandIn  *run.Seat    `json:"standIn,omitempty"`
	Tools    run.ToolUse  `json:"tools,omitzero"`
	Commands run.Commands `json:"commands,omitempty"`
}

// NextAttempt is the number of the next call of that seat, kind and round.
func (p *Progress) NextAttempt(key run.CallKey) int {
	next := 1
	for _, attempt := range p.Attempts {
		if key.SameRequest(attempt.Key) {
			next = max(next, attempt.Key.Attempt+1)
		}
	}
	return next
}

// AnswerWith is the file of the answer in which a claim was raised.
func (p *Progress) AnswerWith(claim analysis.Claim) run.Ref {
	for _, submission := range p.Analyses {
		raised := slices.ContainsFunc(submission.Claims, func(c analysis.Claim) bool { return c.ID == claim.ID })
		for _, attempt := range p.Attempts {
			if raised && attempt.Key == submission.Call {
				return attempt.Answer
			}
		}
	}
	return run.Ref{}
}

// Past is what can be moved into an archive.
type Past struct {
	Attempts []Attempt
	Receipts []run.Ref
}

// Shed takes the older calls and receipts out of a state that has many. The recent calls stay, and so do
// those under way and the last attempt at each request.
func (p *Progress) Shed() (past Past, shed bool) {
	const most, least = 40, 12
	if len(p.Attempts) <= most {
		return past, false
	}
	var kept []Attempt
	for i, attempt := range p.Attempts {
		latest := p.NextAttempt(attempt.Key) == attempt.Key.Attempt+1
		if latest || i >= len(p.Attempts)-least || attempt.EndedAt.IsZero() {
			kept = append(kept, attempt)
		} else {
			past.Attempts = append(past.Attempts, attempt)
		}
	}
	p.Attempts = kept
	past.Receipts = p.Build.Earlier
	p.Build.Earlier = nil
	return past, true
}
