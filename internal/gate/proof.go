package gate

import (
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

const proofDemand = "A changed test failed on the starting commit and passes now or, if no run could tell, " +
	"a verifier approved the tests."

// stagesProven sums up testsProven for the stages that a run has taken.
func stagesProven(in state.Input, p *state.Progress) []run.Obligation {
	if !in.Policy.RequireProof {
		return nil
	}
	o := obligation(run.TestsProven, proofDemand)
	for _, node := range p.Stages {
		switch {
		case node.Run != in.Run:
		case node.TestsProven == nil:
			o.lacks("The tests of stage %s have not been tried.", node.ID)
		default:
			for _, reason := range node.TestsProven.Reasons {
				o.note(node.TestsProven.Status, "Stage %s: %s", node.ID, reason)
			}
		}
	}
	return []run.Obligation{o.Obligation}
}

// testsProven is the obligation that --require-proof adds to an executor's work. Other runs have none.
func testsProven(in state.Input, p *state.Progress) []run.Obligation {
	if !in.Policy.RequireProof {
		return nil
	}
	o := obligation(run.TestsProven, proofDemand)
	proof := p.Build.Proof
	switch {
	case proof.Status == build.Proven:
	case proof.Exemption != "":
		o.remarks("It needs no proof. %s", proof.Exemption)
	case isWaived(p, build.ProofID):
		o.remarks("You waived the proof.")
	case proof.Status == "":
		o.lacks("The tests have not been tried, since the checks have not passed.")
	case proof.Status != build.Inconclusive, proof.NotRun:
		o.fails("%s", proof.Reason)
	default:
		o.weighVerdictOnTests(p.Build)
	}
	return []run.Obligation{o.Obligation}
}

// weighVerdictOnTests lets a verifier's verdict stand in for a proof that no run could give.
func (d *draft) weighVerdictOnTests(b build.State) {
	switch plan.CriterionStatus(b.Reviews, build.ProofID) {
	case run.RuleSatisfied:
		d.remarks("The tests are not proven, and a verifier has judged them instead. %s", b.Proof.Reason)
	case run.RuleFailed:
		d.fails("The tests are not proven, and a verifier found that they do not test the change. %s", b.Proof.Reason)
	default:
		d.lacks("The tests are not proven, and no verifier has judged them instead. %s", b.Proof.Reason)
	}
}
