package workflows

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
)

// council is a bench whose workers raise the same high finding. vote answers for a voter on one case.
type council struct {
	*bench
	raisers []string
	vote    func(call run.CallKey, id string, reply *agent.Reply)
}

func sameFinding(id, worker string) analysis.Claim {
	return analysis.Claim{ID: id, Worker: worker, Severity: run.High, Spans: []run.Span{{File: "f", From: 1, To: 1}}}
}

func voting(verdict run.Verdict, basis run.Basis) func(run.CallKey, string, *agent.Reply) {
	return func(_ run.CallKey, id string, reply *agent.Reply) {
		reply.Ballots = append(reply.Ballots, analysis.Ballot{Case: id, Verdict: verdict, Basis: basis, Quoted: true})
	}
}

func newCouncil(raisers ...string) *council {
	c := &council{bench: newBench(), raisers: raisers, vote: voting(run.Confirm, "")}
	var known []analysis.Case
	stub(c.bench, activities.WriteCallInput, func(in activities.CallInputRequest) run.Ref {
		known = in.Progress.Cases
		return run.Ref{}
	})
	stub(c.bench, activities.Group, func(activities.State) [][]string { return [][]string{raisers} })
	c.reply = func(call agent.Call) (reply agent.Reply) {
		worker := call.Key.Worker
		if call.Key.Kind.Analyses() && slices.Contains(raisers, worker) {
			reply.Claims = []analysis.Claim{sameFinding(worker, worker)}
		}
		if call.Key.Kind == run.KindReverify {
			c.vote(call.Key, known[len(known)-1].ID, &reply)
		}
		return reply
	}
	return c
}

// deliberate returns the calls that were made.
func (c *council) deliberate(t *testing.T, in Input) []string {
	t.Helper()
	c.ExecuteWorkflow(Deliberate, in)
	require.NoError(t, c.GetWorkflowError())
	var calls []string
	for _, attempt := range c.final.Attempts {
		calls = append(calls, attempt.Key.String())
	}
	return calls
}

func after(analyses ...string) []string {
	return append([]string{"a.initial.0.1", "b.initial.0.1"}, analyses...)
}

func TestWhatAllHaveRaisedIsChallengedByOne(t *testing.T) {
	c := newCouncil("a", "b")
	require.Equal(t, after("a.reverify.1.1"), c.deliberate(t, input(run.Policy{})))
	require.Equal(t, run.Confirmed, consensus.Status(c.final.Cases[0]))
}

func TestARefutedUnanimousFindingIsDisputed(t *testing.T) {
	c := newCouncil("a", "b")
	c.vote = voting(run.Refute, "")
	require.Equal(t, after("a.reverify.1.1", "a.reverify.2.1", "b.reverify.2.1"), c.deliberate(t, input(run.Policy{})))
	require.Equal(t, run.Refuted, consensus.Status(c.final.Cases[0]))
}

func TestAFailedChallengeLosesNothing(t *testing.T) {
	c := newCouncil("a", "b")
	c.outcome = func(call agent.Call) run.Outcome {
		if call.Key.Kind == run.KindReverify {
			return run.Outcome{Code: run.CodeUnknownModel}
		}
		return run.Outcome{}
	}
	c.deliberate(t, input(run.Policy{}))
	require.Equal(t, run.Incomplete, c.final.Outcome)
	require.Equal(t, run.Confirmed, consensus.Status(c.final.Cases[0]))
	require.Empty(t, c.final.Cases[0].Ballots)
}

func TestTheCallingAgentDoesNotChallengeItself(t *testing.T) {
	in := input(run.Policy{})
	in.Seats[0].Runner = run.RunnerNative
	require.Equal(t, after("b.reverify.1.1"), newCouncil("a", "b").deliberate(t, in))
	in.Seats = in.Seats[:1]
	require.Equal(t, []string{"a.initial.0.1"}, newCouncil("a").deliberate(t, in))
}

func TestARunWithoutRoundsChallengesNothing(t *testing.T) {
	in := input(run.Policy{})
	in.Policy.Rounds = 0
	require.Equal(t, after(), newCouncil("a", "b").deliberate(t, in))
}

func TestASeatThatIsOutLeavesTheChallengeToAnother(t *testing.T) {
	c := newCouncil("b")
	c.outcome = func(call agent.Call) run.Outcome {
		if call.Key.Worker == "a" {
			return run.Outcome{Code: run.CodeUnknownModel}
		}
		return run.Outcome{}
	}
	require.Equal(t, after("b.reverify.1.1"), c.deliberate(t, input(run.Policy{})))
	require.Equal(t, run.Unverified, consensus.Status(c.final.Cases[0]), "a seat does not confirm itself")
}

func TestASecondSeatComesAfterTheFirst(t *testing.T) {
	in := input(run.Policy{})
	in.Seats[1].After = "a"
	c := newCouncil("a")
	require.Equal(t, []string{"a.initial.0.1", "b.critic.0.1", "b.reverify.1.1"}, c.deliberate(t, in))

	c = newCouncil()
	c.outcome = func(call agent.Call) run.Outcome {
		if call.Key.Worker == "a" {
			return run.Outcome{Code: run.CodeUnknownModel}
		}
		return run.Outcome{}
	}
	require.Equal(t, after(), c.deliberate(t, in), "the first has failed")
}

func TestAGrantedFactGetsAnotherRoundOnlyForAGate(t *testing.T) {
	for failOn, want := range map[run.Severity][]string{
		"":       after("b.reverify.1.1"),
		run.High: after("b.reverify.1.1", "a.reverify.2.1", "b.reverify.2.1"),
	} {
		c := newCouncil("a")
		c.vote = voting(run.Refute, run.BasisHarmless)
		require.Equal(t, want, c.deliberate(t, input(run.Policy{FailOn: failOn})))
	}
}

func TestCorrectionsOfCorrectionsComeToAnEnd(t *testing.T) {
	for failOn, rounds := range map[run.Severity]int{"": 2, run.High: 3} {
		c := newCouncil("a")
		c.vote = func(call run.CallKey, id string, reply *agent.Reply) {
			correction := sameFinding(call.String(), call.Worker)
			correction.Corrects = id
			reply.Claims = append(reply.Claims, correction)
			voting(run.Unsure, "")(call, id, reply)
		}
		calls := c.deliberate(t, input(run.Policy{FailOn: failOn}))
		require.Equal(t, after("b.reverify.1.1", "a.reverify.2.1", "b.reverify.3.1")[:2+rounds], calls)
		require.Len(t, c.final.Cases, 1+rounds, "the last one is kept, without a vote")
		require.Equal(t, "b.reverify.1.1", c.final.Cases[2].Members[0].Corrects)
	}
}
