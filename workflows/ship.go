package workflows

import (
	"errors"
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// Ship takes a brief to a verified branch, and stops once for approval.
func Ship(ctx workflow.Context, in Input) (Status, error) {
	r := newRunner(in)
	r.recallFinal()
	s := ship{r}
	return r.run(ctx, definition{
		name:  run.WorkflowShip,
		roles: []run.Role{run.Worker, run.Lead, run.Executor},
		phases: s.withAwaitedRun([]phase{
			{run.PhaseIntake, r.intake},
			{run.PhasePlanning, s.plan},
			{run.PhaseImplementation, s.implement},
			{run.PhaseVerification, s.verify},
			{run.PhasePublication, s.handOff},
		}),
		checkInput:  s.checkInput,
		obligations: gate.OfShip,
	})
}

type ship struct{ *runner }

func (s ship) checkInput() error {
	if s.Phase == run.PhaseIntake || s.Phase == run.PhaseQueued || s.Phase == run.PhasePlanning {
		return nil
	}
	return s.requireApproval()
}

func (s ship) plan(ctx workflow.Context) error {
	start := state.New(state.StartPoint{Draft: s.Planning.Draft, Base: s.Build.Base})
	status, err := s.runChild(ctx, run.WorkflowPlan, run.PartPlan, start)
	if err != nil {
		return err
	}
	s.Approval = status.Approval
	s.Decision = nil
	s.Stages = slices.Clone(status.Stages)
	for i := range s.Stages {
		s.Stages[i].Run = s.in.Run
	}
	return nil
}

func (s ship) implement(ctx workflow.Context) error {
	start := state.New(state.StartPoint{Approval: s.Approval, Stages: s.Stages})
	status, err := s.runChild(ctx, run.WorkflowImplement, run.PartImplement, start)
	if errors.Is(err, errDetached) {
		return err
	}
	s.Result = status.Commit
	if status.Stages != nil {
		s.Stages = status.Stages
	}
	if status.Gate != run.GatePassed {
		s.next = run.PhaseClosed
	}
	return err
}

func (s ship) verify(ctx workflow.Context) error {
	passed, err := s.verifyResult(ctx, state.StartPoint{Approval: s.Approval, Base: s.Approval.Base, Commit: s.Result})
	if !passed || !s.in.Policy.Handoff {
		s.next = run.PhaseClosed
	}
	return err
}

func (s ship) handOff(ctx workflow.Context) error {
	start := state.New(state.StartPoint{Approval: s.Approval, Stages: s.Stages, Base: s.Approval.Base, Commit: s.Result})
	status, err := s.runChild(ctx, run.WorkflowHandoff, run.PartHandoff, start)
	if err == nil && status.Gate == run.GatePassed {
		s.beginFollowing(ctx)
	}
	return err
}
