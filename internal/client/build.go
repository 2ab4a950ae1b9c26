package client

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/synod/synod/internal/agent/provider"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

// Approve returns once the approval is bound, so that the next command finds it.
func (r *Run) Approve(ctx context.Context, approve control.Approve) error {
	before, err := r.Record()
	if err != nil {
		return err
	}
	pushes := before.Handoff != nil && before.Handoff.Drafted
	if pushes && approve.Option != "" {
		return fault.Usage("--option chooses among plans, and what waits in run %s is a push", r.ID).
			Next("read it with `synod report %s`, then approve it with no option", r.ID)
	}
	if pushes || before.Supervision != nil {
		return Send(ctx, r, run.SignalApprove, approve)
	}
	if before.WaitingFor == run.ForApproval {
		edited, _, err := r.Plan()
		if err == nil {
			_, err = plan.Choose(edited, approve.Option)
		}
		if err != nil {
			return fault.Usage("%w", err).Next("correct %s or the --option, and approve again", r.Path(store.PlanFile))
		}
		if err := r.concealEdits(ctx, before.Plan); err != nil {
			return err
		}
	}
	if err := Send(ctx, r, run.SignalApprove, approve); err != nil {
		return err
	}
	after, err := r.poll(ctx, func(now *record.Record) bool {
		return now.State.Closed() || now.WaitingFor == run.ForApproval || now.Type == run.TypeShip && now.Plan.Approval != nil
	})
	if err == nil && after.Plan.Approval == nil {
		return r.refuse(run.SignalApprove, errors.New("the plan could not be bound"))
	}
	return err
}

// Waive excuses a criterion or a check. On a run that has ended it counts for the task's later runs.
func (r *Run) Waive(ctx context.Context, waive control.Waive) error {
	known, err := r.waivable()
	if err != nil {
		return err
	}
	if _, found := known[waive.ID]; !found { // it may be a check's command as it was typed
		waive.ID, err = r.secrets(ctx).Conceal(ctx, waive.ID)
		if err != nil {
			return err
		}
	}
	id, found := known[waive.ID]
	if !found {
		return fault.Usage("run %s has no criterion or check %.200q", r.ID, waive.ID).Next("see their ids in `synod report %s`", r.ID)
	}
	waive.ID = id
	if err := send(ctx, r, run.SignalWaive, waive); !errors.Is(err, errClosed) {
		return err
	}
	return r.amend(ctx, run.SignalWaive, waive, func(progress *state.Progress) error {
		progress.Waive(waive)
		return r.republish(ctx, progress)
	})
}

// waivable maps each word by which a criterion or a check can be named to its id.
func (r *Run) waivable() (map[string]string, error) {
	current, err := r.Record()
	known := map[string]string{}
	if err != nil || r.Spec.Build == nil {
		return known, err
	}
	options := []build.Option{{}}
	if current.Plan != nil {
		options = current.Plan.Options
	}
	learn := func(checks []build.Check, criteria []run.Rule) {
		for _, check := range checks {
			known[check.ID()], known[check.Run] = check.ID(), check.ID()
		}
		for _, criterion := range criteria {
			known[criterion.ID] = criterion.ID
		}
	}
	for _, option := range options {
		learn(plan.Demands(r.Spec, option, build.OfResult, ""))
	}
	if current.Supervision != nil {
		clear(known)
		learn(current.Supervision.Contract.Demands())
	}
	for _, receipt := range current.Receipts {
		known[receipt.Check] = receipt.Check
	}
	for _, finding := range waivableFindings(current) {
		known[finding.ID] = finding.ID
	}
	return known, nil
}

// waivableFindings are those that a later verdict would take over. An open run has counted its own already.
func waivableFindings(r *record.Record) []run.Member {
	var findings []run.Member
	for _, rejection := range r.Rejections {
		if rejection.Run != r.ID || r.State.Closed() {
			findings = append(findings, rejection.Findings...)
		}
	}
	if !r.State.Closed() {
		return findings
	}
	for _, stage := range r.Stages {
		findings = append(findings, stage.Findings...)
	}
	if r.Verification != nil {
		findings = append(findings, r.Verification.Findings...)
	}
	return findings
}

// renewSetup keeps the old set-up if the new one is not trusted, and says so.
func (r *Run) renewSetup(ctx context.Context) error {
	if r.Spec.Build == nil {
		return nil
	}
	cfg, err := config.Load(r.server.Home, config.Project{Root: r.Spec.Repository.Root}, r.shell)
	if err != nil {
		return err
	}
	if cfg.Withheld.Workspace.Setup != "" || len(cfg.Withheld.Workspace.Include) > 0 {
		return fault.Usage("%s has changed since you trusted it", config.ProjectPath(config.File)).Next("read it, run `synod trust`, and resume again")
	}
	cfg.Workspace.Setup, err = r.concealSetup(ctx, cfg.Workspace.Setup)
	if err != nil {
		return err
	}
	return store.WriteJSON(r.Path(store.SetupFile), cfg.Workspace.SetupConfig())
}

// Hold gets the user a checkout of the run: that of a conflict, or else a stage's, once its current step has ended.
func (r *Run) Hold(ctx context.Context, stage string, waiting func(stage string)) (control.Wait, error) {
	if r.Spec.Pool != nil {
		return control.Wait{}, fault.Usage("the checkouts of run %s are on a host of its pool", r.ID).Next("see `synod status %[1]s`, or take a stage with `synod apply %[1]s --stage ID`", r.ID)
	}
	current, err := r.Record()
	if err != nil {
		return control.Wait{}, err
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
	if stage, err = r.runningStage(current, stage); err != nil {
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
			Next("to mend a stage that has failed, commit to its branch and run it again with `synod run %s --task %s`", run.TypeImplementation, r.Spec.Task)
	}
	if len(running) > 1 {
		return "", fault.Usage("several stages are being built").Next("choose one of %s with --stage", strings.Join(running, ", "))
	}
	for _, w := range current.Waits {
		if w.Stage == running[0] && w.Worker != "" {
			return "", fault.Usage("stage %s is in the middle of a call, which waits for: %s", w.Stage, w.For).Next("see `synod status %s`", r.ID)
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
			last, _ = store.ReadOptional[provider.Transcript](r.Call(d.CallKey, store.ResultFile)) // without it the conversation is a new one
		}
	}
	args, ok := adapter.Interactive(last.Session)
	return slices.Concat(r.Spec.Providers[executors[0].Provider].Command, args), ok
}
