package client

import (
	"context"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

// TakeCheckout gets the user a checkout of the run: that of a conflict, or else a stage's, once its current step
// has ended.
func (r *Run) TakeCheckout(ctx context.Context, stage string, waiting func(stage string)) (control.Wait, error) {
	if r.Spec.Pool != nil {
		return control.Wait{}, fault.Usage("the checkouts of run %s are on a host of its pool", r.ID).
			Next("see `synod status %[1]s`, or take a stage with `synod apply %[1]s --stage ID`", r.ID)
	}
	current, err := r.Record()
	if err != nil {
		return control.Wait{}, err
	}
	if r.Spec.RunType().InTurns && stage == "" {
		return r.takeSupervised(ctx, current, func() { waiting("") })
	}
	var place control.Wait
	offered := func(now *record.Record) bool {
		i := slices.IndexFunc(now.Waits, func(w control.Wait) bool {
			return (w.For == run.ForEdits || w.For == run.ForConflict) && (stage == "" || w.Stage == stage)
		})
		if i >= 0 {
			place = now.Waits[i]
		}
		return i >= 0
	}
	if offered(current) {
		return place, nil
	}
	stage, err = r.runningStage(current, stage)
	if err != nil {
		return place, err
	}
	if err := Send(ctx, r, run.SignalPause, control.Pause{Stage: stage}); err != nil {
		return place, err
	}
	waiting(stage)
	last, err := r.poll(ctx, func(now *record.Record) bool {
		_, over := r.runningStage(now, stage)
		return offered(now) || over != nil
	})
	if err == nil && place.Dir == "" {
		_, err = r.runningStage(last, stage)
	}
	return place, err
}

func (r *Run) runningStage(current *record.Record, stage string) (string, error) {
	var running []string
	for _, s := range current.Stages {
		if s.State == build.StageRunning && s.Run == r.ID && (stage == "" || s.ID == stage) {
			running = append(running, s.ID)
		}
	}
	if len(running) == 0 {
		return "", fault.Usage("run %s is building no such stage now", r.ID).
			Next("name one that is running or has failed; `synod status %s` shows them", r.ID)
	}
	if len(running) > 1 {
		return "", fault.Usage("several stages are being built").
			Next("choose one of %s with --stage", strings.Join(running, ", "))
	}
	for _, w := range current.Waits {
		if w.Stage == running[0] && w.Worker != "" {
			return "", fault.Usage("stage %s is in the middle of a call, which waits for: %s", w.Stage, w.For).
				Next("see `synod status %s`", r.ID)
		}
	}
	return running[0], nil
}

// Conversation is the command with which a person takes over from a stage's executor, if its provider has one.
func (r *Run) Conversation(stage string) ([]string, bool) {
	current, err := r.Record()
	executors := r.Spec.Seats.In(run.Executor)
	if err != nil || len(executors) == 0 {
		return nil, false
	}
	adapter, err := provider.Of(r.Spec, executors[0])
	if err != nil {
		return nil, false
	}
	var last provider.Transcript
	for _, d := range current.Dispatches {
		if d.Kind == run.KindExecute && d.Stage == stage {
			// Without a transcript the conversation is a new one.
			last, _ = store.ReadOptional[provider.Transcript](r.Call(d.CallKey, store.ResultFile))
		}
	}
	args, ok := adapter.Interactive(last.Session)
	return slices.Concat(r.Spec.Providers[executors[0].Provider].Command, args), ok
}
