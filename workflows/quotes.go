package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
)

// askForQuotes gives a seat one more turn if something that matters in its answer has no quote that was found.
// The answer stands if that turn fails or is not admitted. The turn waits out a pause, but not for more budget.
func (c *conductor) askForQuotes(ctx workflow.Context, e *errand) {
	if !e.reply.Unquoted || workflow.GetVersion(ctx, "ask-for-quotes", workflow.DefaultVersion, 1) != 1 {
		return
	}
	first := *e
	e.sequel = run.AfterMissingQuotes
	called := c.attempt(ctx, e)
	if !called || e.code != "" {
		*e = first
	}
	e.knew = first.knew // the answer is still the first turn's
}
