package client

import (
	"context"
	"encoding/json"
	"errors"

	"go.temporal.io/api/serviceerror"
	sdk "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

// amendLock is held by the command that changes a run which has ended, or gives it another workflow.
const amendLock = "amend.lock"

// errClosed means that a signal came too late for the workflow.
var errClosed = errors.New("the run has ended")

// checkPayload refuses a signal for what it holds, before anything is sent or changed. The run may be open or closed.
func (r *Run) checkPayload(ctx context.Context, signal run.Signal, payload control.Payload) error {
	if err := control.CheckSize(payload); err != nil {
		return r.refuse(signal, err)
	}
	encoded, _ := json.Marshal(payload) // its numbers have just been checked
	if name, found := r.secrets(ctx).Known.Find(encoded); found {
		return fault.Usage("the %s holds the value of %s, which would stay in the run's history", signal, name).
			Next("name the variable instead")
	}
	return nil
}

// send delivers a signal as the workflow update of the same name, since an update can answer with a refusal.
func send[Payload control.Payload](ctx context.Context, r *Run, signal run.Signal, payload Payload) error {
	if err := r.checkPayload(ctx, signal, payload); err != nil {
		return err
	}
	if err := store.CheckRoom(r.Dir); err != nil {
		return err
	}
	current, err := r.Recent()
	if err != nil {
		return err
	}
	if current.State.Closed() {
		return errClosed
	}
	if err := r.connect(ctx); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	defer r.keepAlive(ctx)()
	update, err := r.temporal.UpdateWorkflow(bounded, sdk.UpdateWorkflowOptions{
		WorkflowID: r.ID, UpdateName: string(signal), Args: []any{payload}, WaitForStage: sdk.WorkflowUpdateStageCompleted,
	})
	if err == nil {
		err = update.Get(bounded, nil)
	}
	refusal, refused := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case isNotFound(err), refused && refusal.Message() == control.RefusalClosing:
		if _, err := r.AwaitClose(ctx); err != nil {
			return err
		}
		return errClosed
	case refused && refusal.Type() == control.ErrorRefused:
		return r.refuse(signal, errors.New(refusal.Message()))
	default:
		return r.explain(ctx, "send the "+string(signal), err)
	}
}

func isNotFound(err error) bool {
	_, notFound := errors.AsType[*serviceerror.NotFound](err)
	return notFound
}

func (r *Run) refuse(signal run.Signal, reason error) error {
	return fault.Usage("%s was refused: %w", signal, reason).Next("see `synod status %s`", r.ID)
}

// Send delivers a signal that only an open run can take.
func Send[Payload control.Payload](ctx context.Context, r *Run, signal run.Signal, payload Payload) error {
	err := send(ctx, r, signal, payload)
	if errors.Is(err, errClosed) {
		return r.refuse(signal, err)
	}
	return err
}

func (r *Run) republish(ctx context.Context, progress *state.Progress) error {
	saveReports := func(amended *record.Record) error { return report.Save(r.Folder, amended) }
	return recorder.Finish(ctx, r.Folder, progress, r.secrets(ctx).Known, saveReports)
}

// changeClosed changes the stored state of a run that has ended, one command at a time.
func (r *Run) changeClosed(
	ctx context.Context, signal run.Signal, payload control.Payload, change func(*state.Progress) error,
) error {
	unlock, err := store.Lock(ctx, r.Path(amendLock))
	if err != nil {
		return err
	}
	defer unlock()
	progress, err := r.Progress()
	switch {
	case err != nil:
		return err
	case progress.Outcome == "":
		return r.refuse(signal, errors.New("another command has just reopened the run; send it again"))
	}
	request, reopens := payload.(control.Reverify)
	if reopens && !r.Spec.Builds() && !progress.HasVoted() {
		return r.errNotVoted(request)
	}
	if err := r.validator(progress).Check(payload); err != nil {
		return r.refuse(signal, err)
	}
	return change(progress)
}

// validator checks signals against a stored state, as the workflow does against its own.
func (r *Run) validator(progress *state.Progress) control.Validator {
	return progress.Validator(r.Spec.Type.Name, r.Spec.Seats, r.Spec.Policy)
}
