package workflows

import (
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
)

// askForQuotes gives a seat one more turn if something that matters in its answer has no quote that was found.
// The answer stands if that turn fails, and the run does not wait for it.
func (c *conductor) askForQuotes(ctx workflow.Context, e *errand) {
	if !e.reply.Unquoted || workflow.GetVersion(ctx, "ask-for-quotes", workflow.DefaultVersion, 1) != 1 {
		return
	}
	if !c.mayStart(ctx) || c.budgetObstacle(ctx) != "" || c.excused(e.seat.Name) {
		return
	}
	first := *e
	e.sequel = run.AfterMissingQuotes
	c.attempt(ctx, e)
	if e.code != "" {
		*e = first
	}
	e.knew = first.knew // the answer is still the first turn's
}
