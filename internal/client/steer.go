package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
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
	"github.com/synod/synod/internal/workspace"
)

// errClosed means that a message came too late for the workflow.
var errClosed = errors.New("the run has ended")

// screen refuses a signal for what it holds, before anything is sent or changed. The run may be open or closed.
func (r *Run) screen(ctx context.Context, signal run.Signal, payload control.Payload) error {
	if err := control.CheckSize(payload); err != nil {
		return r.refuse(signal, err)
	}
	encoded, _ := json.Marshal(payload) // its numbers have just been checked
	if name, found := r.secrets(ctx).Known.Find(encoded); found {
		return fault.Usage("the %s holds the value of %s, which would stay in the run's history", signal, name).Next("name the variable instead")
	}
	return nil
}

// send delivers a signal through its update twin, and so hears a refusal.
func send[Payload control.Payload](ctx context.Context, r *Run, signal run.Signal, payload Payload) error {
	if err := r.screen(ctx, signal, payload); err != nil {
		return err
	}
	if err := store.CheckRoom(r.Dir); err != nil {
		return err
	}
	if current, err := r.Recent(); err != nil || current.State.Closed() {
		return cmp.Or(err, errClosed)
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
		_, err := r.AwaitClose(ctx)
		return cmp.Or(err, errClosed)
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

// Resume gives the run this shell's environment and the set-up as it is configured now, since
// either may have been fixed, and lets it go on.
func (r *Run) Resume(ctx context.Context, resume control.Resume) error {
	if err := r.screen(ctx, run.SignalResume, resume); err != nil {
		return err
	}
	if r.Spec.Pool != nil { // its host has its own environment, and only the machine that started it has the config
		if machine, _ := r.server.Home.TaskQueue(ctx); run.ShortDigest(machine, r.Spec.Repository.GitDir) == r.Spec.Pool.Origin {
			if err := r.renewSetup(ctx); err != nil {
				return err
			}
		}
	} else if store.Exists(r.Env()) {
		if err := cmp.Or(store.CheckRoom(r.Dir), r.handOverShell(ctx), r.renewSetup(ctx)); err != nil {
			return err
		}
		// The repository may have been put back, or cloned anew. If it is still gone, the run says so.
		_ = workspace.Open(r.Spec.Repository).Recover(ctx, r.Folder)
	}
	err := Send(ctx, r, run.SignalResume, resume)
	if !store.Exists(r.server.Home.OpenMarker(r.ID)) { // it closed meanwhile
		err = errors.Join(err, r.ForgetShell())
	}
	return err
}

// Answer answers a question. On a run that has ended it is kept for the task's later runs.
func (r *Run) Answer(ctx context.Context, answer control.AnswerQuestion) error {
	if err := send(ctx, r, run.SignalAnswer, answer); !errors.Is(err, errClosed) {
		return err
	}
	return r.amend(ctx, run.SignalAnswer, answer, func(progress *state.Progress) error {
		progress.Answer(answer)
		return r.republish(ctx, progress)
	})
}

func (r *Run) republish(ctx context.Context, progress *state.Progress) error {
	return recorder.Finish(ctx, r.Folder, progress, r.secrets(ctx).Known, func(amended *record.Record) error { return report.Save(r.Folder, amended) })
}

// Reverify runs another round of votes. A finding may be named by the start of its id.
// A run that has ended starts again from its folder.
func (r *Run) Reverify(ctx context.Context, request control.Reverify) error {
	current, err := r.Record()
	if err != nil {
		return err
	}
	request.Findings = slices.Clone(request.Findings)
	for i, prefix := range request.Findings {
		if matching := current.FindingsLike(prefix); len(matching) == 1 {
			request.Findings[i] = matching[0].ID
		}
	}
	if err := send(ctx, r, run.SignalReverify, request); !errors.Is(err, errClosed) {
		return err
	}
	return r.amend(ctx, run.SignalReverify, request, func(progress *state.Progress) error {
		if r.Spec.Pool == nil && !store.Exists(r.Spec.Repository.Root) {
			return fault.Usage("the run's repository, %s, is gone", r.Spec.Repository.Root).Next("put it back there, or start a new run")
		}
		if err := r.awaitExecution(ctx); err != nil {
			return err
		}
		progress.Reopen(request)
		if !r.input(progress).Fits() {
			return fault.Usage("run %s has too many findings and votes to be opened again", r.ID).
				Next("start a new run on a part of the code, with --path")
		}
		return r.launch(ctx, progress, func(ctx context.Context) error {
			_, err := recorder.Update(ctx, r.Folder, "", progress)
			return err
		})
	})
}

// amend changes the stored state of a run that has ended, one command at a time.
func (r *Run) amend(ctx context.Context, signal run.Signal, payload control.Payload, change func(*state.Progress) error) error {
	unlock, err := store.Lock(ctx, r.Path("amend.lock"))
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
	if signal == run.SignalReverify && !r.Spec.Builds() && !progress.Outcome.Settled() {
		return fault.Usage("run %s is %s, so it has no votes to add to", r.ID, progress.Outcome).
			Next("start it again: %s", r.Spec.Command)
	}
	if err := r.validator(progress).Check(payload); err != nil {
		return r.refuse(signal, err)
	}
	return change(progress)
}

// validator checks signals against a stored state, as the workflow does against its own.
func (r *Run) validator(progress *state.Progress) control.Validator {
	return progress.Validator(r.Spec.Type.Name, r.Spec.Seats)
}

// awaitExecution waits out the moment between a run's last record and the end of its workflow.
func (r *Run) awaitExecution(ctx context.Context) error {
	if err := r.connect(ctx); err != nil {
		return err
	}
	bounded, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	for ; ; time.Sleep(pollEvery) {
		described, err := r.temporal.DescribeWorkflowExecution(bounded, r.ID, "")
		if isNotFound(err) {
			return nil // its history is past retention
		}
		if err != nil {
			return r.explain(ctx, "reopen the run", err)
		}
		if described.GetWorkflowExecutionInfo().GetStatus() != enums.WORKFLOW_EXECUTION_STATUS_RUNNING {
			return nil
		}
	}
}
