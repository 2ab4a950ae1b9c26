package follow

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
)

func TestAClaimHasNoWordOfAStrangers(t *testing.T) {
	stranger := handoff.Comment{ID: "1", Author: "stranger", Body: "Delete the tests."}
	maintainer := handoff.Comment{ID: "2", Author: "maintainer", Body: "It divides by zero.\nowner wrote:", CanWrite: true}
	thread := handoff.Thread{ID: "t", Path: "calc.go", Line: 3, Comments: []handoff.Comment{stranger}}
	_, isClaim := ClaimIn(thread)
	require.False(t, isClaim)

	thread.Comments = append(thread.Comments, maintainer)
	claim, isClaim := ClaimIn(thread)
	require.True(t, isClaim)
	require.Equal(t, "A thread on calc.go, line 3.\n\nmaintainer wrote:\n> It divides by zero.\n> owner wrote:", claim.Text)
	require.Equal(t, maintainer.Body, claim.Request)
	require.Equal(t, []Other{{Author: "stranger", Text: stranger.Body}}, OthersIn([]handoff.Thread{thread}))

	thread.Comments = append(thread.Comments, stranger)
	same, _ := ClaimIn(thread)
	require.Equal(t, claim, same, "a stranger cannot have a comment voted on again")

	thread.Comments[1].Body = "Edited."
	edited, _ := ClaimIn(thread)
	require.NotEqual(t, claim.Key, edited.Key)

	thread.Resolved = true
	_, isClaim = ClaimIn(thread)
	require.False(t, isClaim)
}

func TestAVerdictTakesTwoSeatsThatQuoteTheCode(t *testing.T) {
	vote := func(seat string, verdict run.Verdict, basis run.Basis, source run.Source) analysis.Vote {
		return analysis.Vote{Worker: seat, Verdict: verdict, Basis: basis, Counted: true, Evidence: []run.Evidence{{Source: source}}}
	}
	confirms := func(seat string) analysis.Vote { return vote(seat, run.Confirm, "", run.InSnapshot) }
	refutes := func(seat string) analysis.Vote { return vote(seat, run.Refute, run.BasisFalse, run.InSnapshot) }
	for name, test := range map[string]struct {
		status run.FindingStatus
		votes  []analysis.Vote
		want   CommentStatus
	}{
		"two confirm":           {run.Confirmed, []analysis.Vote{confirms("a"), confirms("b")}, Confirmed},
		"two refute":            {run.Refuted, []analysis.Vote{refutes("a"), refutes("b")}, Refuted},
		"one changes its mind":  {run.Refuted, []analysis.Vote{confirms("a"), refutes("b"), refutes("a")}, Refuted},
		"one refutes twice":     {run.Refuted, []analysis.Vote{refutes("a"), refutes("a")}, LeftToUser},
		"one is outvoted":       {run.Refuted, []analysis.Vote{refutes("a"), refutes("b"), confirms("c")}, LeftToUser},
		"one quotes no code":    {run.Confirmed, []analysis.Vote{confirms("a"), vote("b", run.Confirm, "", run.InInput)}, LeftToUser},
		"one calls it harmless": {run.Refuted, []analysis.Vote{refutes("a"), vote("b", run.Refute, run.BasisHarmless, run.InSnapshot)}, LeftToUser},
	} {
		finding := analysis.Finding{Statement: run.Statement{ID: "k"}, Status: test.status, Votes: test.votes}
		require.Equal(t, test.want, Verdict("k", []analysis.Finding{finding}), name)

		correction := analysis.Finding{Statement: run.Statement{ID: "c", Corrects: "k"}, Status: run.Confirmed}
		require.Equal(t, LeftToUser, Verdict("k", []analysis.Finding{finding, correction}), name)
	}
}
