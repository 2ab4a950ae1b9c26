package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// An agent is blind if it tried its tools and none of them worked. What it objects to is kept, but it passes nothing.

// blindAnswer is an answer that is held while its agent gets one more turn to try its tools.
type blindAnswer struct {
	call  run.CallKey
	reply agent.Reply
}

// isBlind judges all the turns of a request together. A call that is meant to have no tools is never blind.
func isBlind(ctx workflow.Context, e *callRequest) bool {
	if e.call.Kind.Access() == run.AccessNone || !e.tools.Blind() {
		return false
	}
	return workflow.GetVersion(ctx, "notice-blind-seats", workflow.DefaultVersion, 1) == 1
}

// takeAnswer accepts the answer of the errand's last call. A blind one leaves a gap, and loses its power to approve.
func (c *runner) takeAnswer(e *callRequest, blind bool) {
	e.blind = blind
	c.Gaps = slices.DeleteFunc(c.Gaps, func(g state.Gap) bool { return g.Blind && g.Call.SameRequest(e.call) })
	if !blind {
		return
	}
	c.Gaps = append(c.Gaps, state.Gap{Call: e.call, Missed: e.subject.Cases, Blind: true})
	e.reply.Review.Satisfied, e.reply.Review.Blind = nil, true
	for i := range e.reply.Ballots {
		e.reply.Ballots[i].Blind = true
	}
	c.changed()
}

// keepBlindAnswer goes back to the held answer after the extra turn gave none, and reports whether it could.
// It cannot if the agent may have changed files since.
func (c *runner) keepBlindAnswer(e *callRequest, held *blindAnswer) bool {
	if held == nil || e.call.Kind.Access() == run.AccessWrite || e.code == run.CodeViolation {
		return false
	}
	e.call, e.reply, e.code = held.call, held.reply, ""
	c.takeAnswer(e, true)
	return true
}

// whyUndecidable is empty unless nothing stands against the commit, and its verifiers' word still cannot pass it.
func (b builder) whyUndecidable() string {
	switch {
	case b.standing().Blocked():
		return ""
	case b.Build.ReviewedBlind():
		return "no verifier had a tool that worked"
	case len(b.UnreadObjectors()) > 0:
		return "a verifier objected in an answer that could not be read"
	default:
		return ""
	}
}
