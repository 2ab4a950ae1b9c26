package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheAuthorsWordsRefuteAClaimOnlyAsIntended(t *testing.T) {
	words := Evidence{Citation: Citation{Path: IntentInput}, Checked: true, Source: InInput}
	code := Evidence{Citation: Citation{Path: IntentInput}, Checked: true, Source: InSnapshot}
	for i, test := range []struct {
		vote Opinion
		want bool
	}{
		{Opinion{Verdict: Refute, Evidence: []Evidence{words}}, false},
		{Opinion{Verdict: Refute, Basis: BasisHarmless, Evidence: []Evidence{words}}, false},
		{Opinion{Verdict: Refute, Basis: BasisIntended, Evidence: []Evidence{words}}, true},
		{Opinion{Verdict: Refute, Evidence: []Evidence{words, code}}, true},
		{Opinion{Verdict: Confirm, Evidence: []Evidence{words}}, true},
		{Opinion{Verdict: Confirm, Evidence: []Evidence{{}}}, false},
	} {
		require.Equal(t, test.want, test.vote.Backed(), i)
	}
}

func TestALintersResultRefutesNothing(t *testing.T) {
	result := Evidence{Citation: Citation{Path: LinterInput + "lint"}, Checked: true, Source: InInput}
	code := Evidence{Citation: Citation{Path: LinterInput + "list.md"}, Checked: true, Source: InSnapshot}
	require.False(t, Opinion{Verdict: Refute, Evidence: []Evidence{result}}.Backed())
	require.False(t, Opinion{Verdict: Refute, Basis: BasisIntended, Evidence: []Evidence{result}}.Backed())
	require.True(t, Opinion{Verdict: Refute, Evidence: []Evidence{result, code}}.Backed())
	require.True(t, Opinion{Verdict: Confirm, Evidence: []Evidence{result}}.Backed())
}
