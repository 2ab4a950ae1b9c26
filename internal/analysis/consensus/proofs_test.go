package consensus

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

func refutedTwice(id string, basis run.Basis) analysis.Case {
	c := newCase([]analysis.Claim{{ID: id, Worker: "a", Severity: run.High}})
	for _, voter := range []string{"b", "c"} {
		c.Ballots = append(c.Ballots, analysis.Ballot{Call: run.CallKey{Worker: voter}, Verdict: run.Refute, Basis: basis, Quoted: true})
	}
	return c
}

func TestOnlyAProofOfANewFaultOutranksVotes(t *testing.T) {
	for name, test := range map[string]struct {
		proof analysis.ProofResult
		basis run.Basis
		want  run.FindingStatus
	}{
		"it passes on the base":          {analysis.ProofResult{Status: analysis.Proven, Origin: analysis.OriginChange}, run.BasisPreExisting, run.Confirmed},
		"there is no base":               {analysis.ProofResult{Status: analysis.Proven}, "", run.Confirmed},
		"it needs the change's code":     {analysis.ProofResult{Status: analysis.Proven, Origin: analysis.OriginNewCode}, run.BasisHarmless, run.Confirmed},
		"and that code was only moved":   {analysis.ProofResult{Status: analysis.Proven, Origin: analysis.OriginNewCode}, run.BasisPreExisting, run.Refuted},
		"it fails on the base too":       {analysis.ProofResult{Status: analysis.Proven, Origin: analysis.OriginBase}, "", run.Refuted},
		"it has not shown what it meant": {analysis.ProofResult{Status: analysis.Inconclusive, Origin: analysis.OriginChange}, "", run.Refuted},
	} {
		c := refutedTwice("x", test.basis)
		c.Proof = test.proof
		require.Equal(t, test.want, Status(c), name)
	}
}

func TestTheMostSevereStandingCasesAreProvedFirst(t *testing.T) {
	raised := func(id string, severity run.Severity, proof analysis.ProofStatus) analysis.Case {
		c := newCase([]analysis.Claim{{ID: id, Worker: "a", Severity: severity}})
		if proof != "" {
			c.Proof = analysis.ProofResult{Status: proof, Call: run.CallKey{Round: 1}}
		}
		return c
	}
	cases := []analysis.Case{
		raised("low", run.Low, ""), raised("tried", run.Critical, analysis.NotReproduced), refutedTwice("refuted", ""),
		raised("proven", run.Critical, analysis.Proven), raised("high", run.High, ""),
	}
	require.Equal(t, []string{"high", "low", "tried"}, ToProve(cases, nil, 5))
	require.Equal(t, []string{"high"}, ToProve(cases, nil, 1))
	require.Equal(t, []string{"refuted", "low"}, ToProve(cases, []string{"low", "refuted"}, 1), "names are not capped")
	require.ErrorContains(t, CheckProofRequest(cases[2:4], nil), "no finding left")
	require.NoError(t, CheckProofRequest(cases, []string{"proven"}))
}

func TestAnInheritedProofOutranksEveryVoteWhileItHolds(t *testing.T) {
	cases := []analysis.Case{refutedTwice("same", run.BasisPreExisting), refutedTwice("changed", run.BasisHarmless)}
	result := analysis.ProofResult{Status: analysis.Proven, Origin: analysis.OriginNewCode}
	Inherit(cases, []analysis.EarlierProof{{Finding: "same", Result: result, Confirms: true}, {Finding: "changed"}})
	require.Equal(t, run.Confirmed, Status(cases[0]))
	require.Equal(t, run.Refuted, Status(cases[1]))
	require.Zero(t, cases[1].Proof)
	require.Empty(t, ToProve(cases, nil, 5))
}

func TestWhatIsSetAsideIsProvedLastAndWhatIsIntendedOnlyByName(t *testing.T) {
	granted := func(id string, basis run.Basis) analysis.Case {
		c := refutedTwice(id, basis)
		c.Ballots = c.Ballots[:1]
		return c
	}
	tried := granted("tried", run.BasisPreExisting)
	tried.Proof.Status = analysis.Inconclusive
	low := newCase([]analysis.Claim{{ID: "low", Worker: "a", Severity: run.Low}})
	cases := []analysis.Case{granted("harmless", run.BasisHarmless), granted("intended", run.BasisIntended), tried, low}
	require.Equal(t, []string{"low", "harmless"}, ToProve(cases, nil, 5))
	require.Equal(t, []string{"intended"}, ToProve(cases, []string{"intended"}, 5))
}
