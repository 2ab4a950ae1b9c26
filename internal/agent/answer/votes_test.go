package answer

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
)

var voterOnAChange = For(&frozen.Spec{Change: &run.Change{}}, run.KindReverify)

func TestOnlyARefutationHasABasis(t *testing.T) {
	for keys, want := range map[string]run.Opinion{
		`"verdict": "refute"`: {Verdict: run.Refute},
		`"verdict": "refute", "basis": "none", "severity": "none"`: {Verdict: run.Refute},
		`"verdict": "refute", "basis": "N/A", "severity": null`:    {Verdict: run.Refute},
		`"verdict": "refute", "basis": false`:                      {Verdict: run.Refute, Basis: run.BasisFalse},
		`"verdict": "refute", "basis": "Preexisting"`:              {Verdict: run.Refute, Basis: run.BasisPreExisting},
		`"verdict": "confirm", "basis": "harmless"`:                {Verdict: run.Confirm},
	} {
		parsed, err := voterOnAChange.Parse(`{"votes": [{"id": "1", ` + keys + `}]}`)
		require.NoError(t, err, keys)
		want.ID = "1"
		require.Equal(t, []run.Opinion{want}, parsed.Votes, keys)
	}
}

func TestNothingIsPreExistingWithoutAChange(t *testing.T) {
	said := `{"votes": [{"id": "1", "verdict": "refute", "basis": "pre-existing"}]}`
	_, err := For(&frozen.Spec{}, run.KindReverify).Parse(said)
	require.ErrorContains(t, err, "basis")
}

func TestAVoterRaisesOnlyCorrections(t *testing.T) {
	for findings, want := range map[string]int{
		`[{"title": "t", "corrects": "1"}, {"title": "from its analysis"}]`: 1,
		`{"title": "t", "corrects": "1"}`:                                   1,
		`[{"id": "1", "severity": "whatever"}, "text"]`:                     0,
		`"none"`: 0,
		`null`:   0,
	} {
		parsed, err := voterOnAChange.Parse(`{"votes": [], "findings": ` + findings + `}`)
		require.NoError(t, err, findings)
		require.Len(t, parsed.Findings, want, findings)
	}
}

func TestCorrectionsAreBounded(t *testing.T) {
	const one = `{"title": "t", "corrects": "1"}`
	said := `{"votes": [], "findings": [` + strings.Repeat(one+",", run.MaxCorrections) + one + `]}`
	_, err := voterOnAChange.Parse(said)
	require.ErrorContains(t, err, "keep the 20 that matter most")
}

func TestTheSeverityOfAVoteIsNoLostFinding(t *testing.T) {
	const vote = `{"votes": [{"id": "1", "verdict": "confirm", "severity": "high"}]`
	repaired, err := voterOnAChange.AfterRepair().Parse(vote + `}`)
	require.NoError(t, err)
	require.NoError(t, voterOnAChange.CheckRepair(vote, repaired))
	_, err = voterOnAChange.Parse("A draft:\n" + vote + "}\nMy answer:\n" + vote + "}")
	require.NoError(t, err)
}
