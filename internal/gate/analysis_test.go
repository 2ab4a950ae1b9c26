package gate

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

func TestOneSeatAloneExcusesNoSeriousFinding(t *testing.T) {
	for _, test := range []struct {
		bases  []run.Basis
		origin analysis.Origin
		want   run.Gate
	}{
		{bases: []run.Basis{run.BasisFalse}, want: run.GatePassed},
		{bases: []run.Basis{run.BasisHarmless}, want: run.GateUndecided},
		{bases: []run.Basis{run.BasisPreExisting}, want: run.GateUndecided},
		{bases: []run.Basis{run.BasisPreExisting}, origin: analysis.OriginBase, want: run.GatePassed},
		{bases: []run.Basis{run.BasisFalse}, origin: analysis.OriginUnknown, want: run.GateUndecided},
		{bases: []run.Basis{run.BasisPreExisting, run.BasisIntended}, want: run.GatePassed},
	} {
		c := analysis.Case{Members: []analysis.Claim{{Worker: "raiser", Severity: run.High}}}
		for i, basis := range test.bases {
			voter := run.CallKey{Worker: fmt.Sprint(i)}
			c.Ballots = append(c.Ballots, analysis.Ballot{Call: voter, Verdict: run.Refute, Basis: basis, Quoted: true})
		}
		if test.origin != "" {
			c.Proof = analysis.ProofResult{Status: analysis.Proven, Origin: test.origin}
		}
		settled := findingsSettled([]analysis.Case{c}, run.Policy{FailOn: run.High})
		require.Equal(t, test.want, settled.Status, "%v", test)
	}
}
