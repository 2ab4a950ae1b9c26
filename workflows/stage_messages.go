package workflows

import (
	"slices"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
)

// offerMessages has the next call of a stage's executor take the user's messages along.
// A call that only repairs the last answer takes no new one, since it is to do no work.
func (r *runner) offerMessages(req *callRequest) {
	repairs := []agent.ResumeReason{agent.AfterInvalidAnswer, agent.AfterMissingQuotes}
	if req.call.Kind != run.KindExecute || slices.Contains(repairs, req.reason) {
		return
	}
	for len(r.Build.Told) < len(r.MessagesFor(r.Build.Stage)) {
		r.Build.Told = append(r.Build.Told, r.Build.Attempts)
	}
}

// withdrawMessages follows an attempt that gave no answer, and so may never have read its messages.
func (r *runner) withdrawMessages() {
	r.Build.Told = slices.DeleteFunc(r.Build.Told, func(attempt int) bool { return attempt == r.Build.Attempts })
}
