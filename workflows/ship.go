package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// Ship takes a brief to a verified branch, and stops once for approval.
func Ship(ctx workflow.Context, in Input) (Status, error) {
	s := shipment{newRunner(in)}
	s.recallFinal()
	return s.conduct(ctx, run.WorkflowShip, []phase{
		{run.PhaseIntake, s.intake},
		{run.PhasePlanning, s.plan},
		{run.PhaseImplementation, s.implement},
		{run.PhaseVerification, s.verify},
		{run.PhasePublication, s.handOff},
	})
}

type shipment struct{ *runner }

func (s shipment) plan(ctx workflow.Context) error {
	status, err := s.delegate(ctx, run.WorkflowPlan, run.PartPlan, state.New(state.StartPoint{Draft: s.Planning.Draft, Base: s.Build.Base}))
	if err != nil {
		return err
	}
	s.Approval, s.Stages = status.Approval, slices.Clone(status.Stages)
	for i := range s.Stages {
		s.Stages[i].Run = s.in.Run
	}
	return nil
}

func (s shipment) implement(ctx workflow.Context) error {
	status, err := s.delegate(ctx, run.WorkflowImplement, run.PartImplement, state.New(state.StartPoint{Approval: s.Approval, Stages: s.Stages}))
	s.Result = status.Commit
	if status.Stages != nil {
		s.Stages = status.Stages
	}
	if status.Gate != run.GatePassed {
		s.next = run.PhaseClosed
	}
	return err
}

func (s shipment) verify(ctx workflow.Context) error {
	passed, err := s.verifyResult(ctx, state.StartPoint{Approval: s.Approval, Base: s.Approval.Base, Commit: s.Result})
	if !passed || !s.in.Policy.Handoff {
		s.next = run.PhaseClosed
	}
	return err
}

func (s shipment) handOff(ctx workflow.Context) error {
	start := state.New(state.StartPoint{Approval: s.Approval, Stages: s.Stages, Base: s.Approval.Base, Commit: s.Result})
	_, err := s.delegate(ctx, run.WorkflowHandoff, run.PartHandoff, start)
	return err
}
