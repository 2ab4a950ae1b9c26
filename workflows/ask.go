package workflows

import (
	"errors"
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
)

// Ask puts the user's question about a finding to one seat of a run that has ended. Its state is the question's own,
// so however it ends, the run stays as it was.
func Ask(ctx workflow.Context, in Input) (Status, error) {
	in.Policy = policyForAsking(in.Policy)
	a := asker{newRunner(in)}
	return a.run(ctx, definition{
		name:       run.WorkflowAsk,
		phases:     []phase{{run.PhaseAsk, a.putQuestion}},
		checkInput: a.checkQuestion,
		impatient:  true,
	})
}

// policyForAsking keeps what a run's policy says of a single call. A run that has ended takes no resume, so nothing
// may wait for one.
func policyForAsking(of run.Policy) run.Policy {
	const leastAttempts = 2 // the first may only find out that the conversation is gone
	return run.Policy{
		Attempts: max(of.Attempts, leastAttempts), Backoff: of.Backoff, Patience: of.Patience, Furnish: of.Furnish,
		OnLimit: run.LimitSkip, Unattended: true,
	}
}

type asker struct{ *runner }

func (a asker) checkQuestion() error {
	if a.Ask == nil {
		return errors.New("it has no question")
	}
	if _, seated := a.in.Seats.Named(a.Ask.Worker); !seated {
		return fmt.Errorf("it has no seat %q", a.Ask.Worker)
	}
	return nil
}

func (a asker) putQuestion(ctx workflow.Context) error {
	seat, _ := a.in.Seats.Named(a.Ask.Worker)
	req := newRequest(seat, run.KindAsk)
	req.round = a.Ask.Number
	req.optional = true // so a spent budget ends it
	if a.Ask.Follows != nil {
		req.reason = agent.AfterQuestion
	}
	if a.askAlone(ctx, req) {
		a.Ask.Answer = req.reply.File
		a.Ask.Resumed = !req.beganConversation
		a.Ask.Blind = req.blind
	} else {
		a.Partial = true
	}
	return nil
}
