package gate

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
)

func TestARequiredProofNeedsEvidence(t *testing.T) {
	required := state.Input{Policy: run.Policy{RequireProof: true}}
	id := []string{build.ProofID}
	for name, test := range map[string]struct {
		status    build.ProofStatus
		review    build.Review
		exemption string
		waiver    run.Waiver
		gate      run.Gate
	}{
		"proven":           {status: build.Proven, gate: run.GatePassed},
		"never tried":      {gate: run.GateUndecided},
		"vacuous":          {status: build.Vacuous, gate: run.GateFailed},
		"no test":          {status: build.NoTests, gate: run.GateFailed},
		"vacuous, praised": {status: build.Vacuous, review: build.Review{Satisfied: id}, gate: run.GateFailed},
		"exempt":           {status: build.NoTests, exemption: "Only docs.", gate: run.GatePassed},
		"waived":           {status: build.Vacuous, waiver: run.Waiver{ID: build.ProofID}, gate: run.GatePassed},
		"waived elsewhere": {status: build.Vacuous, waiver: run.Waiver{ID: build.ProofID, Stage: "other"}, gate: run.GateFailed},
		"not judged":       {status: build.Inconclusive, gate: run.GateUndecided},
		"judged good":      {status: build.Inconclusive, review: build.Review{Satisfied: id}, gate: run.GatePassed},
		"judged bad":       {status: build.Inconclusive, review: build.Review{Failed: id}, gate: run.GateFailed},
	} {
		p := provedCommit(build.OfStage)
		p.Build.Proof = build.ProofResult{Status: test.status, Exemption: test.exemption}
		p.Build.Reviews = append(p.Build.Reviews, test.review)
		p.Waivers = []run.Waiver{test.waiver}
		require.Equal(t, test.gate, Worst(OfStage(required, p)), name)
		require.Equal(t, test.gate, Worst(OfSupervision(required, p)), name)
		require.Equal(t, run.GatePassed, Worst(OfStage(state.Input{}, p)), name)
		require.Equal(t, test.status == build.Proven, len(testsProven(required, p)[0].Reasons) == 0, name)
	}
}

func TestARunShowsTheProofsOfItsStages(t *testing.T) {
	required := state.Input{Run: "this", Policy: run.Policy{RequireProof: true}}
	stage := func(id string, proof build.ProofResult) build.Node {
		p := provedCommit(build.OfStage)
		p.Build.Proof = proof
		node := build.Node{ID: id, Run: "this"}
		node.TakeObligations(OfStage(required, p))
		return node
	}
	p := &state.Progress{}
	p.Stages = []build.Node{stage("a", build.ProofResult{Status: build.Proven}), {ID: "earlier", Run: "other"}}
	require.Equal(t, run.GatePassed, Worst(stagesProven(required, p)))
	require.Empty(t, stagesProven(state.Input{}, p))

	p.Stages = append(p.Stages, stage("b", build.ProofResult{Status: build.Inconclusive, NotRun: true, Reason: "Skipped."}))
	row := stagesProven(required, p)[0]
	require.Equal(t, run.GateFailed, row.Status)
	require.EqualValues(t, []string{"Stage b: Skipped."}, row.Reasons)
	require.Contains(t, OfShip(required, p), row)
	require.Contains(t, OfImplementation(required, p), row)
}
