package gate

import (
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/build/plan"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

// testsProven is the obligation that --require-proof adds to an executor's work. Other runs have none.
func testsProven(in state.Input, p *state.Progress) []run.Obligation {
	if !in.Policy.RequireProof {
		return nil
	}
	const demand = "A changed test failed on the starting commit or, if no run could tell, a verifier approved the tests."
	o := obligation(run.TestsProven, demand)
	proof := p.Build.Proof
	switch {
	case proof.Status == build.Proven:
	case proof.Exemption != "":
		o.remarks("It needs no proof. %s", proof.Exemption)
	case isWaived(p, build.ProofID):
		o.remarks("You waived the proof.")
	case proof.Status == "":
		o.lacks("The tests have not been tried, since the checks have not passed.")
	case proof.Status != build.Inconclusive:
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
