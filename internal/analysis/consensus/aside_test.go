package consensus

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/run"
)

// refutedOn is a high finding that so many seats confirm, and that one more seat refutes on each basis.
func refutedOn(supporters int, bases ...run.Basis) analysis.Case {
	c := analysis.Case{Identity: analysis.Identity{ID: "c"}, Members: []analysis.Claim{claim("c", "for0", run.High)}}
	for i := range supporters {
		c.Ballots = append(c.Ballots, ballot(fmt.Sprint("for", i), run.Confirm, ""))
	}
	for i, basis := range bases {
		refutation := ballot(fmt.Sprint("against", i), run.Refute, "")
		refutation.Basis = basis
		c.Ballots = append(c.Ballots, refutation)
	}
	return c
}

func proven(c analysis.Case, origin analysis.Origin) analysis.Case {
	c.Proof = analysis.ProofResult{Status: analysis.Proven, Origin: origin}
	return c
}

func TestWhatIsSetAside(t *testing.T) {
	unquoted := refutedOn(1, run.BasisHarmless)
	unquoted.Ballots[1].Quoted = false
	dismissed := refutedOn(1, run.BasisHarmless)
	dismissed.Dismissal = 1
	for name, test := range map[string]struct {
		c     analysis.Case
		aside run.Aside
		byOne bool
	}{
		"nobody refutes":        {c: refutedOn(2)},
		"no basis":              {c: refutedOn(1, "")},
		"false":                 {c: refutedOn(1, run.BasisFalse)},
		"harmless":              {refutedOn(1, run.BasisHarmless), run.AsideMinor, true},
		"intended":              {refutedOn(1, run.BasisIntended), run.AsideMinor, true},
		"old":                   {refutedOn(1, run.BasisPreExisting), run.AsidePreExisting, true},
		"old and harmless":      {refutedOn(1, run.BasisHarmless, run.BasisPreExisting), run.AsidePreExisting, false},
		"one of two denies it":  {c: refutedOn(1, run.BasisHarmless, run.BasisFalse)},
		"outnumbered":           {c: refutedOn(2, run.BasisHarmless), byOne: true},
		"without a quote":       {c: unquoted},
		"dismissed":             {c: dismissed},
		"proven old":            {c: proven(refutedOn(1, run.BasisHarmless), analysis.OriginBase), aside: run.AsidePreExisting},
		"proven old, confirmed": {c: proven(refutedOn(2), analysis.OriginBase)},
		"proven, age unknown":   {c: proven(refutedOn(1, run.BasisHarmless), analysis.OriginUnknown), byOne: true},
	} {
		require.Equal(t, test.aside, Aside(test.c), name)
		require.Equal(t, test.byOne, ExcusedByOne(test.c), name)
	}
}

func TestABasisChangesNoStatus(t *testing.T) {
	for _, basis := range run.Bases {
		require.Equal(t, run.Contested, Status(refutedOn(1, basis)), basis)
		require.Equal(t, run.Refuted, Status(refutedOn(1, basis, basis)), basis)
	}
}

func TestAGrantedFactIsDisputedOnlyForAGate(t *testing.T) {
	granted := []analysis.Case{refutedOn(1, run.BasisHarmless)}
	require.Empty(t, Disputed(granted, ""))
	require.Empty(t, Disputed(granted, run.Critical))
	require.Equal(t, []string{"c"}, Disputed(granted, run.High))
	require.Equal(t, []string{"c"}, Disputed([]analysis.Case{refutedOn(1, run.BasisFalse)}, ""))
}

func TestACorrectionThatRepeatsAFindingConfirmsNothing(t *testing.T) {
	cases := Group([]analysis.Claim{claim("wrong", "a", run.High, 1), claim("right", "b", run.High, 1)}, nil)
	repeat, graver := claim("repeat", "c", run.High, 1), claim("graver", "d", run.Critical, 1)
	repeat.Corrects = "wrong"
	corrections := []analysis.Claim{repeat, graver}
	require.Equal(t, []analysis.Claim{claim("right", "b", run.High, 1)}, MayRepeat(cases, corrections))

	rest := MergeRepeated(cases, corrections, [][]string{{"right", "repeat", "graver"}})
	require.Equal(t, []analysis.Claim{graver}, rest)
	require.Len(t, cases[0].Members, 2)
	require.Equal(t, run.Unverified, Status(cases[0]))
}
