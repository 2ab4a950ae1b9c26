package state

import (
	"slices"

	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// Validator checks signals against the state as it is now.
func (p *Progress) Validator(runType string, seats run.Seats, policy run.Policy) control.Validator {
	v := control.Validator{
		Controls: &p.Desk, Type: run.TypeOf(runType), Seats: seats,
		Turns: p.Build.Attempts, Requests: slices.Concat(p.Requests, p.ProofRequests), Policy: policy,
	}
	_, v.WaitingFor = p.State()
	v.HandingOff = p.Phase == run.PhasePublication
	for _, stage := range p.Stages {
		v.Stages = append(v.Stages, stage.ID)
		if stage.Unfinished() && stage.Run != "" {
			v.Unfinished = append(v.Unfinished, stage.ID)
		}
	}
	grouped := p.Round > 0 || len(p.Cases) > 0 || p.Outcome != ""
	if grouped {
		v.CheckFindings = p.checkFindings
	}
	return v
}

func (p *Progress) checkFindings(request control.Reverify) error {
	if request.Prove {
		return consensus.CheckProofRequest(p.Cases, request.Findings)
	}
	return consensus.CheckRequest(p.Cases, request.Findings)
}
