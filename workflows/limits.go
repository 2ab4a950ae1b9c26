package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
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
	return hasOlderChange(ctx, "keep-limits")
}

// watchHistory ends the run before Temporal would, which leaves no time to collect the agents or to say why.
func (r *runner) watchHistory(ctx workflow.Context) {
	info := workflow.GetInfo(ctx)
	await(ctx, func() bool {
		return info.GetCurrentHistorySize() > run.MaxHistoryBytes || info.GetCurrentHistoryLength() > run.MaxHistoryEvents
	})
	if keepsLimits(ctx) {
		r.halt(ctx, run.Failed, fmt.Sprintf("its history has reached the limit of %d MB or %d events",
			run.MaxHistoryBytes>>20, run.MaxHistoryEvents))
	}
}

// admitQuestions leaves out those for which the run has no room. The seat's own workflow notices, and says so.
func (r *runner) admitQuestions(ctx workflow.Context, asked []run.Question) []run.Question {
	if len(asked) == 0 {
		return nil
	}
	admitted := r.AdmitQuestions(asked)
	if len(admitted) < len(asked) && !keepsLimits(ctx) {
		return asked
	}
	return admitted
}

// noteCut tells the user what a limit has kept out of a request's answer, and where it is.
// The run is incomplete if that is a finding, or a question without which the agent could not go on.
func (r *runner) noteCut(req *callRequest, cut agent.Cut, limit string) {
	if cut == (agent.Cut{}) {
		return
	}
	file := req.reply.File.Path
	if cut.Findings > 0 {
		r.AddNote("Nobody checked %s of %s, the least severe, because of %s. %s has the text.",
			text.Count(cut.Findings, "finding"), req.seat.Name, limit, file)
	}
	if cut.Questions > 0 {
		r.AddNote("You were not asked %s of %s because of %s. %s has the text.",
			text.Count(cut.Questions, "question"), req.seat.Name, limit, file)
	}
	if cut.Findings > 0 || cut.Blocking && !r.in.Policy.Unattended {
		r.Partial = true
		r.PastLimit = true
	}
	r.changed()
}
