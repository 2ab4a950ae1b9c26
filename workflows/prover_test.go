package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// newProofBench starts at the proofs of two findings, x and y. The one trial of each ends as last says.
func newProofBench(policy run.Policy, last activities.ProofProgress) (*bench, Input) {
	b := newBench()
	last.File = run.Ref{Path: "proof.json"}
	ignore(b, activities.Setup)
	stub(b, activities.SplitProof, func(activities.ProofRequest) activities.ProofProgress {
		return activities.ProofProgress{Status: analysis.Inconclusive, File: last.File, Next: "tests"}
	})
	stub(b, activities.TryProof, func(activities.TrialRequest) activities.ProofProgress { return last })
	policy.Proofs.Most = 5
	in := input(policy)
	in.Seats = append(in.Seats, run.Seat{Name: "a", Role: run.ReportWriter})
	in.Progress = state.New(state.StartPoint{})
	in.Progress.Phase = run.PhaseProof
	in.Progress.Budget.Limit = policy.Budget
	in.Progress.Cases = consensus.Group([]analysis.Claim{{ID: "x", Worker: "a"}, {ID: "y", Worker: "a"}}, nil)
	in.Progress.Queue(control.Reverify{Prove: true})
	return b, in
}

var provenTrial = activities.ProofProgress{Status: analysis.Proven, Origin: analysis.OriginChange}

func (b *bench) proofStatuses() []analysis.ProofStatus {
	return []analysis.ProofStatus{b.final.Cases[0].Proof.Status, b.final.Cases[1].Proof.Status}
}

func TestAProverThatFailsLeavesItsFindingAndTheRunAsTheyWere(t *testing.T) {
	b, in := newProofBench(run.Policy{}, provenTrial)
	b.outcome = func(call agent.Call) run.Outcome {
		if call.Key.Kind == run.KindProve && call.Key.Round == 1 {
			return run.Outcome{Code: run.CodeServer}
		}
		return run.Outcome{}
	}
	b.ExecuteWorkflow(Deliberate, in)
	require.Equal(t, run.Done, b.final.Outcome)
	require.Equal(t, []analysis.ProofStatus{analysis.Inconclusive, analysis.Proven}, b.proofStatuses())
	require.Equal(t, run.Unverified, consensus.Status(b.final.Cases[0]))
	require.Equal(t, run.Confirmed, consensus.Status(b.final.Cases[1]))
}

func TestProofsThatUseUpTheBudgetDoNotFailARunInCI(t *testing.T) {
	b, in := newProofBench(run.Policy{CI: true, Unattended: true, Budget: run.Amount{Tokens: 10}}, provenTrial)
	b.outcome = func(agent.Call) run.Outcome { return run.Outcome{Usage: &run.Usage{OutputTokens: 20}} }
	b.ExecuteWorkflow(Deliberate, in)
	require.Equal(t, run.Done, b.final.Outcome)
	require.Equal(t, []analysis.ProofStatus{analysis.Proven, ""}, b.proofStatuses())
	require.Len(t, b.final.Attempts, 1, "nor is the summary paid for")
}

func TestProofsEndBeforeTheDeadlineWould(t *testing.T) {
	b, in := newProofBench(run.Policy{Deadline: time.Hour, OnLimit: run.LimitWait}, provenTrial)
	b.outcome = func(call agent.Call) run.Outcome {
		if call.Key.Kind == run.KindProve {
			return run.Outcome{Code: run.CodeUsageLimit}
		}
		return run.Outcome{}
	}
	b.ExecuteWorkflow(Deliberate, in)
	require.Equal(t, run.Done, b.final.Outcome)
	require.Equal(t, analysis.Inconclusive, b.proofStatuses()[0])
}

func TestAVoterJudgesTheProofAndNotTheFinding(t *testing.T) {
	b, in := newProofBench(run.Policy{}, activities.ProofProgress{Status: analysis.Inconclusive, NeedsVoter: true})
	b.reply = func(agent.Call) agent.Reply {
		return agent.Reply{Ballots: []analysis.Ballot{
			{Case: "x", Verdict: run.Confirm, Quoted: true}, {Case: "y", Verdict: run.Refute, Quoted: true},
		}}
	}
	b.ExecuteWorkflow(Deliberate, in)
	require.Equal(t, []analysis.ProofStatus{analysis.Proven, analysis.Inconclusive}, b.proofStatuses())
	require.Equal(t, "b", b.final.Cases[0].Proof.Judge.Worker, "the prover does not judge its own work")
	require.Empty(t, b.final.Cases[1].Ballots)
}
