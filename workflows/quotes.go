package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
)

// askForQuotes gives a seat one more turn if something that matters in its answer has no quote that was found.
// The answer stands if that turn fails or is not admitted. The turn waits out a pause, but not for more budget.
func (r *runner) askForQuotes(ctx workflow.Context, req *callRequest) {
	if !req.reply.Unquoted || !hasOlderChange(ctx, "ask-for-quotes") {
		return
	}
	first := *req
	req.reason = agent.AfterMissingQuotes
	called := r.attempt(ctx, req)
	if !called || req.code != "" {
		*req = first
	}
	req.answersSeen = first.answersSeen // the answer is still the first turn's
}
