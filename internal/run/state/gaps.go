package state

import (
	"slices"

	"github.com/synod/synod/internal/run"
)

// Gap is a piece of work for which a seat gave no usable answer, whatever was tried.
type Gap struct {
	Call   run.CallKey   `json:"call"`
	Code   run.ErrorCode `json:"code"`
	Missed []string      `json:"missed,omitempty"` // the findings that a voter was to vote on
	// Blind means that the call did answer, although none of its agent's tools worked. There is no Code then.
	Blind bool `json:"blind,omitempty"`
	// Skipped means that an optional call was not made, for want of budget or time.
	Skipped bool `json:"skipped,omitempty"`
	// Objected means that the answer could not be read, but plainly holds something against the work.
	Objected bool `json:"objected,omitempty"`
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

// Heal takes cases on which a seat has now voted out of its gaps, and drops each voter's gap that is then empty.
func (p *Progress) Heal(worker string, cases []string) {
	for i := range p.Gaps {
		if gap := &p.Gaps[i]; gap.Call.Worker == worker {
			gap.Missed = slices.DeleteFunc(slices.Clone(gap.Missed), func(id string) bool { return slices.Contains(cases, id) })
		}
	}
	p.Gaps = slices.DeleteFunc(p.Gaps, func(g Gap) bool { return g.Call.Kind == run.KindReverify && len(g.Missed) == 0 })
}
