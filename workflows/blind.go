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
func isBlind(ctx workflow.Context, req *callRequest) bool {
	if req.call.Kind.Access() == run.AccessNone || !req.tools.Blind() {
		return false
	}
	return hasOlderChange(ctx, "notice-blind-seats")
}

// takeAnswer accepts the answer of the request's last call. A blind one leaves a gap, and loses its power to approve.
func (r *runner) takeAnswer(req *callRequest, blind bool) {
	req.blind = blind
	r.Gaps = slices.DeleteFunc(r.Gaps, func(g state.Gap) bool { return g.Blind && g.Call.SameRequest(req.call) })
	if !blind {
		return
	}
	r.Gaps = append(r.Gaps, state.Gap{Call: req.call, Missed: req.subject.Cases, Blind: true})
	req.reply.Review.Satisfied = nil
	req.reply.Review.Blind = true
	for i := range req.reply.Ballots {
		req.reply.Ballots[i].Blind = true
	}
	r.changed()
}

// keepBlindAnswer goes back to the held answer after the extra turn gave none, and reports whether it could.
// It cannot if the agent may have changed files since.
func (r *runner) keepBlindAnswer(req *callRequest, held *blindAnswer) bool {
	if held == nil || req.call.Kind.Access() == run.AccessWrite || req.code == run.CodeViolation {
		return false
	}
	req.call = held.call
	req.reply = held.reply
	req.code = ""
	r.takeAnswer(req, true)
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
