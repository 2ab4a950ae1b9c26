package workflows

import (
	"slices"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
)

// Ship takes a brief to a verified branch, and stops once for approval.
func Ship(ctx workflow.Context, in Input) (Status, error) {
	s := shipment{newConductor(in)}
	return s.conduct(ctx, run.WorkflowShip, []phase{
		{run.PhaseIntake, s.intake},
		{run.PhasePlanning, s.plan},
		{run.PhaseImplementation, s.implement},
		{run.PhaseVerification, s.verify},
		{run.PhasePublication, s.handOff},
	})
}

type shipment struct{ *conductor }

func (s shipment) plan(ctx workflow.Context) error {
	status, err := s.delegate(ctx, run.WorkflowPlan, run.PartPlan, run.NewProgress(run.Foundation{Draft: s.Planning.Draft, Base: s.Build.Base}))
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
	status, err := s.delegate(ctx, run.WorkflowImplement, run.PartImplement, run.NewProgress(run.Foundation{Approval: s.Approval, Stages: s.Stages}))
	if s.Result, s.Gate = status.Commit, status.Gate; status.Stages != nil {
		s.Stages = status.Stages
	}
	if s.Gate != run.GatePassed {
		s.next = run.PhaseClosed
	}
	return err
}

func (s shipment) verify(ctx workflow.Context) error {
	start := run.NewProgress(run.Foundation{Approval: s.Approval, Base: s.Approval.Base, Commit: s.Result})
	status, err := s.delegate(ctx, run.WorkflowVerify, run.PartVerify, start)
	if s.Gate = status.Gate; s.Gate != run.GatePassed || !s.in.Policy.Handoff {
		s.next = run.PhaseClosed
	}
	return err
}

func (s shipment) handOff(ctx workflow.Context) error {
	start := run.NewProgress(run.Foundation{Approval: s.Approval, Stages: s.Stages, Base: s.Approval.Base, Commit: s.Result})
	_, err := s.delegate(ctx, run.WorkflowHandoff, run.PartHandoff, start)
	return err
}
