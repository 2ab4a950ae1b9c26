package workflows

import (
	"fmt"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/text"
)

// The limits as a note names them.
const (
	answerLimits = "the limits on the size of an answer"
	runLimits    = "the limit on all the questions of a run"
)

// keepsLimits is false in the replay of a run that passed a limit under a release which had none.
// It is asked only once a limit is reached, so that most histories do not have it.
func keepsLimits(ctx workflow.Context) bool {
	return workflow.GetVersion(ctx, "keep-limits", workflow.DefaultVersion, 1) == 1
}

// watchHistory ends the run before Temporal would, which leaves no time to collect the agents or to say why.
func (c *runner) watchHistory(ctx workflow.Context) {
	info := workflow.GetInfo(ctx)
	await(ctx, func() bool {
		return info.GetCurrentHistorySize() > run.MaxHistoryBytes || info.GetCurrentHistoryLength() > run.MaxHistoryEvents
	})
	if keepsLimits(ctx) {
		c.halt(ctx, run.Failed, fmt.Sprintf("its history has reached the limit of %d MB or %d events",
			run.MaxHistoryBytes>>20, run.MaxHistoryEvents))
	}
}

// admitQuestions leaves out those for which the run has no room. The seat's own workflow notices, and says so.
func (c *runner) admitQuestions(ctx workflow.Context, asked []run.Question) []run.Question {
	if len(asked) == 0 {
		return nil
	}
	admitted := c.AdmitQuestions(asked)
	if len(admitted) < len(asked) && !keepsLimits(ctx) {
		return asked
	}
	return admitted
}

// noteCut tells the user what a limit has kept out of an errand's answer, and where it is.
// The run is incomplete if that is a finding, or a question without which the agent could not go on.
func (c *runner) noteCut(e *callRequest, cut agent.Cut, limit string) {
	if cut == (agent.Cut{}) {
		return
	}
	file := e.reply.File.Path
	if cut.Findings > 0 {
		c.AddNote("Nobody checked %s of %s, the least severe, because of %s. %s has the text.",
			text.Count(cut.Findings, "finding"), e.seat.Name, limit, file)
	}
	if cut.Questions > 0 {
		c.AddNote("You were not asked %s of %s because of %s. %s has the text.",
			text.Count(cut.Questions, "question"), e.seat.Name, limit, file)
	}
	if cut.Findings > 0 || cut.Blocking && !c.in.Policy.Unattended {
		c.Partial, c.PastLimit = true, true
	}
	c.changed()
}

// shortStatus is the status as an update or a child workflow returns it. A history keeps each of those,
// so if the texts of the questions and refusals are long, they are clipped.
func (c *runner) shortStatus() state.Status {
	const longest = 16 << 10
	return clipped(c.status(), longest)
}

func clipped(status state.Status, longest int) state.Status {
	const clip = 80
	if run.Size(status.Questions)+run.Size(status.Refusals) <= longest {
		return status
	}
	status.Questions, status.Refusals = slices.Clone(status.Questions), slices.Clone(status.Refusals)
	for i := range status.Questions {
		q := &status.Questions[i]
		q.Text, q.Options = text.Clip(q.Text, clip), nil
	}
	for i := range status.Refusals {
		status.Refusals[i].Reason = text.Clip(status.Refusals[i].Reason, clip)
	}
	return status
}
