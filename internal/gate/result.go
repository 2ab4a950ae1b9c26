package gate

import (
	"cmp"
	"slices"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/text"
)

// OfImplementation lists the obligations of a run that builds stages of a plan.
func OfImplementation(in state.Input, p *state.Progress) []run.Obligation {
	return slices.Concat([]run.Obligation{stagesVerified(p, in.Run), notRejected(p)}, stagesProven(in, p))
}

// OfShip lists the obligations of a run that builds a plan and then verifies the result.
func OfShip(in state.Input, p *state.Progress) []run.Obligation {
	return slices.Concat([]run.Obligation{stagesVerified(p, in.Run)}, stagesProven(in, p), OfHandoff(in, p))
}

// stagesVerified judges the stages that one run has taken. Blocked stages count as undecided if the
// stages that failed are all undecided, and otherwise as failed.
func stagesVerified(p *state.Progress, runID string) run.Obligation {
	o := obligation(run.StagesVerified, "Every stage that the run took is verified.")
	var blocked, others []string
	for _, node := range p.Stages {
		reason := cmp.Or(node.Reason, "it did not get to its end")
		switch {
		case node.State == build.StageVerified:
		case node.Run != runID:
			others = append(others, node.ID)
		case node.State == build.StageBlocked:
			blocked = append(blocked, node.ID)
		case node.State == build.StageFailed && node.Undecided:
			o.lacks("Stage %s is undecided: %s.", node.ID, reason)
		default:
			o.fails("Stage %s failed: %s.", node.ID, reason)
		}
	}
	if len(blocked) > 0 {
		status := run.GateFailed
		if o.Status == run.GateUndecided {
			status = run.GateUndecided
		}
		o.note(status, "The %s could not start.", named("stage", "stages", blocked))
	}
	if len(others) > 0 {
		o.remarks("The plan still needs the %s.", named("stage", "stages", others))
	}
	var waived []string
	for _, waiver := range p.Waivers {
		waived = text.Union(waived, []string{waiver.ID})
	}
	if len(waived) > 0 {
		o.remarks("The stages were not held to what you waived: %s.", text.Capped(waived, maxNamed))
	}
	return o.Obligation
}

// OfHandoff takes over the obligations of the final verification, if that was of the run's result.
func OfHandoff(_ state.Input, p *state.Progress) []run.Obligation {
	o := obligation(run.ResultVerified, "Exactly this commit has passed a final verification.")
	switch {
	case p.Final.Gate == "":
		o.lacks("No final verification has run.")
	case p.Final.Commit != p.Result:
		o.lacks("The final verification was of %.10s, and the result is %.10s.", p.Final.Commit, p.Result)
		return []run.Obligation{o.Obligation}
	case p.Final.Gate != run.GatePassed:
		o.note(p.Final.Gate, "Commit %.10s has not passed its final verification.", p.Result)
	}
	return append(slices.Clone(p.Final.Obligations), o.Obligation)
}
