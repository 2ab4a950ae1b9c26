package workflows

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

var earlyVotes = run.Policy{Grouping: run.GroupByLead, EarlyVotes: true}

// newEarlyCouncil has a and b raise the same finding, which the lead groups. The group's id is not that of a claim.
// The voters refute the ids in refuted, and confirm all else that they are shown.
func newEarlyCouncil(refuted ...string) *council {
	c := &council{bench: newBench()}
	stub(c.bench, activities.WriteCallInput, func(in activities.CallInputRequest) run.Ref {
		return run.Ref{Path: slices.Concat(in.Cases, []string{""})[0]}
	})
	stub(c.bench, activities.Identify, func(s activities.State) (identified activities.Identified) {
		if cases := s.Progress.Cases; len(cases) == 1 && len(cases[0].Members) == 2 {
			identified.Identities = []analysis.Identity{{ID: "group"}}
			identified.Repeats = []string{"b"}
		}
		return identified
	})
	c.reply = func(call agent.Call) (reply agent.Reply) {
		switch worker := call.Key.Worker; {
		case call.Key.Kind == run.KindInitial:
			reply.Claims = []analysis.Claim{sameFinding(worker, worker)}
		case call.Key.Kind == run.KindGroup:
			reply.Groups = [][]string{{"a", "b"}}
		case slices.Contains(refuted, call.Input.Path):
			voting(run.Refute, "")(call.Key, call.Input.Path, &reply)
		default:
			voting(run.Confirm, "")(call.Key, call.Input.Path, &reply)
		}
		return reply
	}
	return c
}

func TestTheVotesDoNotWaitForTheGrouping(t *testing.T) {
	for policy, calls := range map[*run.Policy]time.Duration{
		&earlyVotes:                 2,
		{Grouping: run.GroupByLead}: 3,
	} {
		c := newEarlyCouncil()
		c.OnActivity(activities.Await.Name(), mock.Anything, mock.Anything).After(time.Minute).Return(agent.Ending{}, nil)
		began := c.Now()
		c.deliberate(t, input(*policy))
		require.Equal(t, calls*time.Minute, c.final.EndedAt.Sub(began).Round(time.Minute))
		require.Len(t, c.final.Cases, 1)
		require.Equal(t, run.Confirmed, consensus.Status(c.final.Cases[0]))
	}
}

func TestAGroupGetsOnlyTheVotesOnItsRepresentative(t *testing.T) {
	c := newEarlyCouncil("b")
	require.ElementsMatch(t, after("a.group.0.1", "a.reverify.1.1", "b.reverify.1.1"), c.deliberate(t, input(earlyVotes)))
	voter := run.CallKey{Worker: "b", Kind: run.KindReverify, Round: 1, Attempt: 1}
	require.Equal(t, []analysis.Ballot{{Case: "a", Call: voter, Verdict: run.Confirm, Quoted: true}}, c.final.Cases[0].Ballots)

	c = newEarlyCouncil("a")
	require.Contains(t, c.deliberate(t, input(earlyVotes)), "b.reverify.2.1", "a dispute gets its second round")
}

func TestAConfirmedDuplicateOfARefutedFindingIsSeparated(t *testing.T) {
	gated := earlyVotes
	gated.FailOn = run.High
	c := newEarlyCouncil("a", "group")
	c.deliberate(t, input(gated))
	require.Len(t, c.final.Cases, 2)
	require.Equal(t, run.Refuted, consensus.Status(c.final.Cases[0]))
	require.Equal(t, run.Confirmed, consensus.Status(c.final.Cases[1]))

	c = newEarlyCouncil("a", "b", "group")
	c.deliberate(t, input(gated))
	require.Len(t, c.final.Cases, 1, "one that was refuted too stays merged")
}

func TestAFindingThatComesBackOnlyAfterTheGroupingStillGetsItsVotes(t *testing.T) {
	c := newEarlyCouncil()
	stub(c.bench, activities.Identify, func(s activities.State) (identified activities.Identified) {
		if len(s.Progress.Cases) == 1 {
			carried := analysis.Claim{ID: "old", Severity: run.High, Carried: true}
			identified.Again = []analysis.Case{{Identity: analysis.Identity{ID: "old"}, Members: []analysis.Claim{carried}}}
		}
		return identified
	})
	require.Subset(t, c.deliberate(t, input(earlyVotes)), []string{"a.reverify.1.1.batch-1", "b.reverify.1.1.batch-1"})
	require.Equal(t, run.Confirmed, consensus.Status(c.final.Cases[1]))
}

func TestAnEarlyVoteThatIsMissingLeavesAGapOnTheGroup(t *testing.T) {
	c := newEarlyCouncil()
	c.outcome = func(call agent.Call) (outcome run.Outcome) {
		if call.Key.Kind == run.KindReverify && call.Key.Worker == "b" {
			outcome.Code = run.CodeFailed
		}
		return outcome
	}
	c.deliberate(t, input(earlyVotes))
	require.Equal(t, run.Incomplete, c.final.Outcome)
	require.Equal(t, []string{"group"}, c.final.Gaps[0].Missed)
}

func TestManyFindingsAndALargeDiffGoOutInBatches(t *testing.T) {
	c := &council{bench: newBench()}
	var shown []int
	stub(c.bench, activities.Group, func(activities.State) [][]string { return nil })
	stub(c.bench, activities.WriteCallInput, func(in activities.CallInputRequest) run.Ref {
		if in.Kind == run.KindReverify {
			shown = append(shown, len(in.Cases))
		}
		return run.Ref{}
	})
	c.reply = func(call agent.Call) (reply agent.Reply) {
		for i := 0; call.Key.Kind == run.KindInitial && call.Key.Worker == "a" && i < 50; i++ {
			reply.Claims = append(reply.Claims, analysis.Claim{ID: call.Key.String() + strconv.Itoa(i), Worker: "a"})
		}
		return reply
	}
	parts := []string{"a.initial.0.1.batch-1", "b.initial.0.1.batch-2", "a.initial.0.1.batch-3"}
	want := after(append(parts, "b.reverify.1.1", "b.reverify.1.1.batch-1")...)
	require.ElementsMatch(t, want, c.deliberate(t, input(run.Policy{Parts: 3})))
	require.Equal(t, []int{run.MaxVotesPerCall, 150 - run.MaxVotesPerCall}, shown)
}
