package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
)

// askForQuotes gives a seat one more turn if something that matters in its answer has no quote that was found.
// The answer stands if that turn fails or is not admitted. The turn waits out a pause, but not for more budget.
func (c *runner) askForQuotes(ctx workflow.Context, e *callRequest) {
	if !e.reply.Unquoted || workflow.GetVersion(ctx, "ask-for-quotes", workflow.DefaultVersion, 1) != 1 {
		return
	}
	first := *e
	e.reason = agent.AfterMissingQuotes
	called := c.attempt(ctx, e)
	if !called || e.code != "" {
		*e = first
	}
	e.knew = first.knew // the answer is still the first turn's
}
