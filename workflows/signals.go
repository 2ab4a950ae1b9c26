package workflows

import (
	"bytes"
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

// handleSignals lets people ask about the run and steer it.
func (r *runner) handleSignals(ctx workflow.Context) error {
	status := func() (state.Status, error) { return r.status(), nil }
	options := workflow.QueryHandlerOptions{Description: "The run's state, open questions and counts"}
	if err := workflow.SetQueryHandlerWithOptions(ctx, run.QueryStatus, status, options); err != nil {
		return err
	}
	if !r.isRoot() {
		return nil
	}
	admits := func(seat string) (bool, error) { return r.admits(seat), nil }
	options = workflow.QueryHandlerOptions{Description: "For the run's own workflows: whether a seat may be called now"}
	if err := workflow.SetQueryHandlerWithOptions(ctx, run.QueryAdmits, admits, options); err != nil {
		return err
	}
	for _, start := range []func(workflow.Context) error{
		handler(r, run.SignalAnswer, `{"question": "q1", "text": "…"}`, r.Answer),
		handler(r, run.SignalReverify, `{"findings": ["id"], "note": "…", "prove": false}`, r.Queue),
		handler(r, run.SignalPause, `{"stage": "id"}`, r.Pause),
		handler(r, run.SignalResume, `{"without": ["seat"], "budgetUSD": 2.5, "budgetTokens": 100000}`, r.resume),
		handler(r, run.SignalMessage, `{"text": "…", "stage": "id"}`, r.Tell),
		handler(r, run.SignalAmend, `{"objective": "…", "criteria": ["…"], "checks": ["…"]}`, r.Amend),
		handler(r, run.SignalApprove, `{"option": "id"}`, r.approve),
		handler(r, run.SignalReject, `{"reason": "…"}`, r.reject),
		handler(r, run.SignalWaive, `{"id": "criterion or check", "stage": "id", "reason": "…"}`, r.Waive),
	} {
		if err := start(ctx); err != nil {
			return err
		}
	}
	return nil
}

// handler ties a signal to what it does. The example of its payload is shown in the Web UI and in a refusal.
func handler[M control.Payload](r *runner, name run.Signal, example string, do func(M)) func(workflow.Context) error {
	return func(ctx workflow.Context) error { return listen(ctx, r, name, example, do) }
}

func (r *runner) validator() control.Validator {
	return r.Validator(r.in.Type, r.in.Seats, r.in.Policy)
}

// listen takes one kind of message as a signal and as an update, under the same check.
// The payload is decoded here, since the SDK would drop a malformed signal without a trace.
func listen[M control.Payload](ctx workflow.Context, r *runner, name run.Signal, example string, apply func(M)) error {
	admit := func(payload []byte, limited func() bool) (m M, err error) {
		if len(payload) > run.MaxSignal && limited() {
			return m, control.ErrTooLarge
		}
		//workflowcheck:ignore decoding uses reflection, and the same bytes always give the same value
		if len(bytes.TrimSpace(payload)) > 0 && json.Unmarshal(payload, &m) != nil {
			return m, fmt.Errorf("the payload must look like %s", example)
		}
		if r.Phase == run.PhaseClosed || r.halted != nil {
			return m, errors.New(control.RefusalClosing)
		}
		validator := r.validator()
		err = validator.CheckLimits(m)
		if err != nil && limited() {
			return m, err
		}
		return m, validator.CheckMeaning(m)
	}
	deliver := func(ctx workflow.Context, payload []byte) error {
		m, err := admit(payload, func() bool { return keepsLimits(ctx) })
		if err == nil {
			apply(m)
		} else {
			r.Post(refused(ctx, name, err.Error()))
		}
		r.controlsChanged()
		return refusal(err)
	}

	signals := workflow.GetSignalChannelWithOptions(ctx, string(name), workflow.SignalChannelOptions{Description: example})
	r.signals = append(r.signals, signals)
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
		r.flush(ctx) // so that the sender's next command sees the effect
		return r.shortStatus(), err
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

func (r *runner) approve(a control.Approve) {
	r.Decide(control.Decision{Approved: true, Option: a.Option})
}

func (r *runner) reject(signal control.Reject) {
	r.rememberDeclined(signal.Reason)
	r.Decide(control.Decision{Reason: signal.Reason})
}

func (r *runner) resume(signal control.Resume) {
	substitute, _ := r.validator().Substitute(signal) // the signal's check has passed it
	if substitute != nil {
		r.Post(control.Change{Substitute: substitute})
	}
	r.Resume(signal)
	r.nudged = true
}
