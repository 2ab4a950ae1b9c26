package workflows

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/consensus"
	"github.com/synod/synod/internal/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/text"
)

const maxRequests = 10

type message interface{ Check(revision int) error }

// openInbox lets people ask about the run and steer it.
func (c *conductor) openInbox(ctx workflow.Context) error {
	err := workflow.SetQueryHandlerWithOptions(ctx, run.QueryStatus, func() (run.Status, error) { return c.status(), nil },
		workflow.QueryHandlerOptions{Description: "The run's state, open questions and counts"})
	if !c.isRoot() {
		return err
	}
	return cmp.Or(err,
		listen(ctx, c, run.SignalAnswer, `{"question": "q1", "text": "…"}`, c.CheckAnswer, c.Answer),
		listen(ctx, c, run.SignalReverify, `{"findings": ["id"], "note": "…"}`, c.checkReverify, c.queueReverify),
		listen(ctx, c, run.SignalPause, `{"stage": "id"}`, func(p run.Pause) error { return c.checkStage(p.Stage) }, c.Pause),
		listen(ctx, c, run.SignalResume, `{"without": ["seat"]}`, c.checkResume, c.resume),
		listen(ctx, c, run.SignalMessage, `{"text": "…"}`, c.checkMessage, c.Tell),
		listen(ctx, c, run.SignalAmend, `{"objective": "…", "criteria": ["…"], "checks": ["…"]}`, c.checkAmend, c.Amend),
		listen(ctx, c, run.SignalApprove, `{"option": "id"}`, c.checkApprove,
			func(a run.Approve) { c.Decide(run.Decision{Approved: true, Option: a.Option}) }),
		listen(ctx, c, run.SignalReject, `{"reason": "…"}`,
			func(r run.Reject) error { return cmp.Or(c.CheckDecision(), run.CheckText("reason", r.Reason)) },
			func(r run.Reject) { c.Decide(run.Decision{Reason: r.Reason}) }),
		listen(ctx, c, run.SignalWaive, `{"id": "criterion or check", "stage": "id", "reason": "…"}`, c.checkWaive, c.Waive),
	)
}

// listen takes one kind of message as a signal and as an update, under the same check.
// The payload is decoded here, since the SDK would drop a malformed signal without a trace.
func listen[M message](ctx workflow.Context, c *conductor, name run.Signal, example string, check func(M) error, apply func(M)) error {
	admit := func(payload []byte) (m M, err error) {
		//workflowcheck:ignore decoding uses reflection, and the same bytes always give the same value
		if len(bytes.TrimSpace(payload)) > 0 && json.Unmarshal(payload, &m) != nil {
			return m, fmt.Errorf("the payload must look like %s", example)
		}
		if c.Phase == run.PhaseClosed || c.halted != nil {
			return m, errors.New(run.RefusalClosing)
		}
		return m, cmp.Or(m.Check(c.Revision), check(m))
	}
	deliver := func(ctx workflow.Context, payload []byte) error {
		m, err := admit(payload)
		if err == nil {
			apply(m)
		} else {
			c.Post(refused(ctx, name, err.Error()))
		}
		c.deskChanged()
		return refusal(err)
	}

	signals := workflow.GetSignalChannelWithOptions(ctx, string(name), workflow.SignalChannelOptions{Description: example})
	c.signals = append(c.signals, signals)
	workflow.Go(ctx, func(ctx workflow.Context) {
		for {
			var raw converter.RawValue
			signals.Receive(ctx, &raw)
			_ = deliver(ctx, raw.Payload().GetData()) // a signal's sender reads a refusal in the record
		}
	})
	update := func(ctx workflow.Context, payload json.RawMessage) (run.Status, error) {
		ctx, _ = workflow.NewDisconnectedContext(ctx)
		err := deliver(ctx, payload)
		c.flush(ctx) // so that the sender's next command sees the effect
		return c.status(), err
	}
	return workflow.SetUpdateHandlerWithOptions(ctx, string(name), update, workflow.UpdateHandlerOptions{
		Description: example,
		Validator: func(_ workflow.Context, payload json.RawMessage) error {
			_, err := admit(payload)
			return refusal(err)
		},
	})
}

func refused(ctx workflow.Context, signal run.Signal, reason string) run.Notice {
	return run.Notice{Refusals: []run.Refusal{{Signal: signal, Reason: text.Clip(reason, maxCause), At: now(ctx)}}}
}

func refusal(err error) error {
	if err == nil {
		return nil
	}
	return temporal.NewNonRetryableApplicationError(err.Error(), run.ErrorRefused, nil)
}

func (c *conductor) checkReverify(request run.Reverify) error {
	grouped := c.Round > 0 || len(c.Cases) > 0
	switch {
	case c.loop != run.WorkflowDeliberate:
		return errors.New("only an analysis has rounds of votes to add to")
	case len(request.Note) > run.MaxSignalText:
		return fmt.Errorf("the note is longer than %d KB", run.MaxSignalText>>10)
	case len(c.Requests) >= maxRequests:
		return fmt.Errorf("%d rounds are queued already", maxRequests)
	case grouped:
		return consensus.CheckRequest(c.Cases, request.Findings)
	case len(request.Findings) > 0:
		return errors.New("the findings get their ids when they are grouped; ask again then, or name none")
	default:
		return nil
	}
}

func (c *conductor) queueReverify(request run.Reverify) { c.Requests = append(c.Requests, request) }

func (c *conductor) checkStage(id string) error {
	if id != "" && plan.Find(c.Stages, id) == nil {
		return fmt.Errorf("the run has no stage %q", id)
	}
	return nil
}

// checkApprove leaves the option to the planner, since the user may have added it to the plan's file.
func (c *conductor) checkApprove(run.Approve) error { return c.CheckDecision() }

func (c *conductor) checkWaive(w run.Waive) error {
	if c.loop == run.WorkflowDeliberate {
		return errors.New("an analysis has no criteria or checks")
	}
	return cmp.Or(run.CheckText("id", w.ID), run.CheckText("reason", w.Reason), c.checkStage(w.Stage))
}

func (c *conductor) checkResume(r run.Resume) error {
	for _, name := range r.Without {
		if _, seated := c.in.Seats.Named(name); !seated {
			return fmt.Errorf("the run has no seat %q", name)
		}
	}
	if _, err := c.remodel(r); err != nil {
		return err
	}
	switch {
	case r.MaxTurns != 0 && (c.loop != run.WorkflowSupervise || r.MaxTurns <= c.Build.Attempts):
		return errors.New("only a supervised run has turns, and the limit must be above those that it has had")
	case r.Message != "":
		return cmp.Or(c.checkMessage(run.Message{Text: r.Message}), c.checkBudget(r))
	default:
		return c.checkBudget(r)
	}
}

func (c *conductor) checkBudget(r run.Resume) error {
	_, waitingFor := c.State()
	switch obstacle := c.Budget.Raised(r).Obstacle(); {
	case r.BudgetUSD < 0 || r.BudgetTokens < 0:
		return errors.New("a budget is above zero")
	case !c.Budget.Set() && c.Budget.Raised(r).Set():
		return errors.New("the run was started with no budget, and has not counted towards one")
	case waitingFor == run.ForBudget && obstacle != "" && len(r.Without) == 0:
		return fmt.Errorf("%s; raise the budget", obstacle)
	default:
		return nil
	}
}

// remodel is the seat with the model that a resume names, or nil if it names none.
func (c *conductor) remodel(r run.Resume) (*run.Seat, error) {
	if r.Model == "" {
		return nil, nil
	}
	name := cmp.Or(append([]string{r.Seat}, c.in.Seats.In(run.Executor).Names()...)...)
	seat, seated := slices.Concat(c.StandIns, c.in.Seats).Named(name)
	if !seated {
		return nil, fmt.Errorf("the model is for one seat, and the run has no seat %q", name)
	}
	chosen, valid := run.ParseSeat(seat.Provider + ":" + r.Model)
	if !valid {
		return nil, fmt.Errorf("%q is not written model[@effort]", r.Model)
	}
	seat.Model, seat.Effort = chosen.Model, chosen.Effort
	return &seat, nil
}

func (c *conductor) resume(r run.Resume) {
	if standIn, _ := c.remodel(r); standIn != nil { // checkResume has passed it
		c.Post(run.Notice{StandIn: standIn})
	}
	c.Resume(r)
}

func (c *conductor) checkMessage(m run.Message) error {
	if c.loop != run.WorkflowSupervise {
		return errors.New("only a supervised run has turns to take a message")
	}
	return c.CheckMessage(m)
}

func (c *conductor) checkAmend(a run.Amend) error {
	switch {
	case c.loop != run.WorkflowSupervise:
		return errors.New("only a supervised run has a contract")
	case len(c.Amendments) >= maxRequests:
		return fmt.Errorf("%d amendments are queued already", maxRequests)
	default:
		return a.Validate()
	}
}
