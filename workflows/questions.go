package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// askWithQuestions consults a seat again each time that the user has answered its blocking questions.
// It shows each answer to heard, and reports whether the last call gave one.
func (r *runner) askWithQuestions(ctx workflow.Context, req *callRequest, heard func()) bool {
	for r.ask(ctx, req) {
		heard()
		if !r.askUser(ctx, req) {
			return true
		}
		req.reason = agent.AfterUserAnswer
	}
	return false
}

// askUser files the reply's questions and waits for the blocking ones.
// It reports whether there are now answers that the seat asked for and has not seen.
func (r *runner) askUser(ctx workflow.Context, req *callRequest) bool {
	questions := slices.Clone(req.reply.Questions)
	if len(questions) == 0 {
		return false
	}
	for i := range questions {
		questions[i].Blocking = questions[i].Blocking && !r.in.Policy.Unattended
		questions[i].AskedBy = []string{req.seat.Name}
	}
	r.changeControls(ctx, control.Change{Asks: questions})
	var waits []control.Wait
	var unasked agent.Cut
	unseen := false
	for _, asked := range questions {
		q := r.Asked(asked.Text)
		if q == nil {
			unasked.Questions++
			unasked.Blocking = unasked.Blocking || asked.Blocking
			continue
		}
		if !asked.Blocking {
			continue
		}
		unseen = unseen || !slices.ContainsFunc(req.answersSeen, func(known run.Exchange) bool { return known.ID == q.ID })
		wait := control.Wait{For: run.ForAnswer, Worker: req.seat.Name, Question: q.ID}
		if q.Answer == nil && !slices.ContainsFunc(waits, wait.Same) {
			waits = append(waits, wait)
		}
	}
	if r.halted == nil { // or the root may not have heard them
		r.noteCut(req, unasked, runLimits)
	}
	if len(waits) > 0 {
		r.waitFor(ctx, waits...)
	}
	return unseen && r.halted == nil && !r.excluded(req.seat.Name)
}
