package client

import (
	"context"
	"strings"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
)

// Message sends a text to the executor of a supervised run or of a stage, and returns that stage's id.
func (r *Run) Message(ctx context.Context, message control.Message) (stage string, err error) {
	current, err := r.Recent()
	if err != nil {
		return "", err
	}
	if isLeavingPlanning(current) {
		current, err = r.poll(ctx, func(now *record.Record) bool { return !isLeavingPlanning(now) })
	}
	if err != nil {
		return "", err
	}
	runType := r.Spec.RunType()
	if runType.TakesSignal(run.SignalMessage) && !runType.InTurns && !current.State.Closed() {
		if message.Stage, err = r.stageToTell(current, message.Stage); err != nil {
			return "", err
		}
	}
	return message.Stage, Send(ctx, r, run.SignalMessage, message)
}

// isLeavingPlanning is true for the moment between the approval of a ship's plan and the start of its stages.
func isLeavingPlanning(r *record.Record) bool {
	return r.Phase == run.PhasePlanning && r.Plan != nil && r.Plan.Approval != nil
}

// stageToTell finds the one stage, or checks the named one, that can still get an attempt.
func (r *Run) stageToTell(current *record.Record, named string) (string, error) {
	if len(current.Stages) == 0 && r.Spec.RunType().Plans && (current.Plan == nil || current.Plan.Approval == nil) {
		return "", fault.Usage("run %s has no stage to take a message until its plan is approved", r.ID).
			Next("to change a plan that waits for you, use `synod reject %s REASON`", r.ID)
	}
	var open, others []string
	for _, stage := range current.Stages {
		switch {
		case named != "" && stage.ID != named:
		case stage.Run != r.ID:
			others = append(others, "stage "+stage.ID+" is not built by this run")
		case !stage.Unfinished():
			others = append(others, "stage "+stage.ID+" is "+string(stage.State))
		case stage.Attempts >= r.Spec.Policy.Tries:
			others = append(others, "stage "+stage.ID+" has begun its last attempt")
		default:
			open = append(open, stage.ID)
		}
	}
	switch {
	case len(open) == 1:
		return open[0], nil
	case len(open) > 1:
		return "", fault.Usage("several stages could take the message").
			Next("choose one of %s with --stage", strings.Join(open, ", "))
	case len(others) > 0:
		return "", fault.Usage("no attempt would read the message: %s", strings.Join(others, "; ")).
			Next("see `synod status %s`", r.ID)
	default:
		return "", fault.Usage("run %s has no such stage", r.ID).Next("see `synod status %s`", r.ID)
	}
}
