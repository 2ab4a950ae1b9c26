package workflows

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/text"
)

// openInbox lets people ask about the run and steer it.
func (c *runner) openInbox(ctx workflow.Context) error {
	err := workflow.SetQueryHandlerWithOptions(ctx, run.QueryStatus, func() (state.Status, error) { return c.status(), nil },
		workflow.QueryHandlerOptions{Description: "The run's state, open questions and counts"})
	if !c.isRoot() {
		return err
	}
	return cmp.Or(err,
		listen(ctx, c, run.SignalAnswer, `{"question": "q1", "text": "…"}`, c.Answer),
		listen(ctx, c, run.SignalReverify, `{"findings": ["id"], "note": "…"}`, c.queueReverify),
		listen(ctx, c, run.SignalPause, `{"stage": "id"}`, c.Pause),
		listen(ctx, c, run.SignalResume, `{"without": ["seat"], "budgetUSD": 2.5, "budgetTokens": 100000}`, c.resume),
		listen(ctx, c, run.SignalMessage, `{"text": "…"}`, c.Tell),
		listen(ctx, c, run.SignalAmend, `{"objective": "…", "criteria": ["…"], "checks": ["…"]}`, c.Amend),
		listen(ctx, c, run.SignalApprove, `{"option": "id"}`, c.approve),
		listen(ctx, c, run.SignalReject, `{"reason": "…"}`, c.reject),
		listen(ctx, c, run.SignalWaive, `{"id": "criterion or check", "stage": "id", "reason": "…"}`, c.Waive),
	)
}

func (c *runner) controls() control.Validator {
	return c.Validator(c.in.Type, c.in.Seats)
}

// listen takes one kind of message as a signal and as an update, under the same check.
// The payload is decoded here, since the SDK would drop a malformed signal without a trace.
func listen[M control.Payload](ctx workflow.Context, c *runner, name run.Signal, example string, apply func(M)) error {
	admit := func(payload []byte, limited func() bool) (m M, err error) {
		if len(payload) > run.MaxSignal && limited() {
			return m, control.ErrTooLarge
		}
		//workflowcheck:ignore decoding uses reflection, and the same bytes always give the same value
		if len(bytes.TrimSpace(payload)) > 0 && json.Unmarshal(payload, &m) != nil {
			return m, fmt.Errorf("the payload must look like %s", example)
		}
		if c.Phase == run.PhaseClosed || c.halted != nil {
			return m, errors.New(control.RefusalClosing)
		}
		err = c.controls().CheckLimits(m)
		if err != nil && limited() {
			return m, err
		}
		return m, c.controls().CheckMeaning(m)
	}
	deliver := func(ctx workflow.Context, payload []byte) error {
		m, err := admit(payload, func() bool { return keepsLimits(ctx) })
		if err == nil {
			apply(m)
		} else {
			c.Post(refused(ctx, name, err.Error()))
		}
		c.controlsChanged()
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
	update := func(ctx workflow.Context, payload json.RawMessage) (state.Status, error) {
		ctx, _ = workflow.NewDisconnectedContext(ctx)
		err := deliver(ctx, payload)
		c.flush(ctx) // so that the sender's next command sees the effect
		return c.shortStatus(), err
	}
	return workflow.SetUpdateHandlerWithOptions(ctx, string(name), update, workflow.UpdateHandlerOptions{
		Description: example,
		Validator: func(_ workflow.Context, payload json.RawMessage) error {
			_, err := admit(payload, func() bool { return true }) // a validator is never replayed
			return refusal(err)
		},
	})
}

func refused(ctx workflow.Context, signal run.Signal, reason string) control.Change {
	return control.Change{Refusals: []control.Refusal{{Signal: signal, Reason: text.Clip(reason, maxCause), At: now(ctx)}}}
}

func refusal(err error) error {
	if err == nil {
		return nil
	}
	return temporal.NewNonRetryableApplicationError(err.Error(), control.ErrorRefused, nil)
}

func (c *runner) queueReverify(request control.Reverify) { c.Requests = append(c.Requests, request) }

func (c *runner) approve(a control.Approve) {
	c.Decide(control.Decision{Approved: true, Option: a.Option})
}

func (c *runner) reject(r control.Reject) { c.Decide(control.Decision{Reason: r.Reason}) }

func (c *runner) resume(r control.Resume) {
	substitute, _ := c.controls().Substitute(r) // the signal's check has passed it
	if substitute != nil {
		c.Post(control.Change{Substitute: substitute})
	}
	c.Resume(r)
}
