package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

var firstSummary = run.CallKey{Worker: "a", Kind: run.KindReport, Attempt: 1}

// reopened is a run that has confirmed the high finding x, and is asked for another round of votes.
func reopened(policy run.Policy) Input {
	policy.FailOn = run.High
	in := input(policy)
	in.Progress = state.New(state.StartPoint{})
	in.Progress.Round = 1
	in.Progress.Synthesis = new(firstSummary)
	in.Progress.Cases = consensus.Group([]analysis.Claim{{ID: "x", Worker: "a", Severity: run.High}}, nil)
	confirmation := analysis.Ballot{Case: "x", Verdict: run.Confirm, Quoted: true}
	consensus.Cast(in.Progress.Cases, run.CallKey{Worker: "b", Round: 1}, []string{"x"}, []analysis.Ballot{confirmation})
	in.Progress.Close(run.Done, "", time.Unix(1, 0))
	in.Progress.Reopen(control.Reverify{})
	return in
}

func TestARoundThatIsCutOffLeavesAReopenedRunAsItWasSettled(t *testing.T) {
	for why, deadline := range map[string]time.Duration{"the run was cancelled": 0, "its deadline of 1s has passed": time.Second} {
		b := newBench()
		b.outcome = func(call agent.Call) run.Outcome {
			if call.Key.Worker == "b" {
				return run.Outcome{Code: run.CodeServer} // so it waits to try again
			}
			return run.Outcome{}
		}
		b.reply = func(agent.Call) agent.Reply {
			return agent.Reply{Ballots: []analysis.Ballot{{Case: "x", Verdict: run.Refute, Quoted: true}}}
		}
		if deadline == 0 {
			b.RegisterDelayedCallback(b.CancelWorkflow, time.Second)
		}
		in := reopened(run.Policy{Deadline: deadline})
		b.ExecuteWorkflow(Deliberate, in)
		require.NoError(t, b.GetWorkflowError(), why)
		require.Equal(t, run.Done, b.final.Outcome, why)
		verdict, _ := gate.Of(b.final, in.Policy)
		require.Equal(t, run.GateFailed, verdict, "the one vote that came in does not count")
		require.Equal(t, &firstSummary, b.final.Synthesis)
		require.Len(t, b.final.Remarks, 1)
		require.Contains(t, b.final.Remarks[0], why)
	}
}

func TestLaterVotesDoNotLowerTheSeverityOfAProvenFinding(t *testing.T) {
	for proof, want := range map[analysis.ProofStatus]run.Severity{analysis.Proven: run.High, analysis.Inconclusive: run.Low} {
		b := newBench()
		b.reply = func(agent.Call) agent.Reply {
			return agent.Reply{Ballots: []analysis.Ballot{{Case: "x", Verdict: run.Confirm, Severity: run.Low, Quoted: true}}}
		}
		in := reopened(run.Policy{})
		in.Progress.Cases[0].Proof = analysis.ProofResult{Status: proof, Origin: analysis.OriginChange}
		b.ExecuteWorkflow(Deliberate, in)
		require.Equal(t, want, consensus.Severity(b.final.Cases[0]), proof)
	}
}
