package workflows

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/consensus"
	"github.com/synod/synod/internal/gate"
	"github.com/synod/synod/internal/run"
)

var (
	blind   = run.Outcome{Tools: run.ToolUse{Calls: 2, Denied: 1, Failed: 1}}
	sighted = run.Outcome{Tools: run.ToolUse{Calls: 2, Failed: 1}}
)

func TestABlindReviewerGetsOneMoreTurnAndPassesNothing(t *testing.T) {
	const again, nudge = agent.AfterInterruption, agent.AfterBlindAnswer
	failing := func(o run.Outcome, code run.ErrorCode) run.Outcome { o.Code = code; return o }
	for name, test := range map[string]struct {
		turns   []run.Outcome
		sequels []agent.ResumeReason
		// kept is the attempt whose answer is taken.
		kept int
		gate run.Gate
	}{
		"it needs no tool":      {[]run.Outcome{{}}, nil, 1, run.GatePassed},
		"one tool works":        {[]run.Outcome{sighted}, nil, 1, run.GatePassed},
		"the next turn sees":    {[]run.Outcome{blind, sighted}, []agent.ResumeReason{nudge}, 2, run.GatePassed},
		"it stays blind":        {[]run.Outcome{blind, blind}, []agent.ResumeReason{nudge}, 2, run.GateUndecided},
		"it does not try again": {[]run.Outcome{blind, {}}, []agent.ResumeReason{nudge}, 2, run.GateUndecided},
		"the next turn is late": {
			[]run.Outcome{blind, failing(sighted, run.CodeTimeout)}, []agent.ResumeReason{nudge}, 1, run.GateUndecided,
		},
		"an earlier turn saw": {
			[]run.Outcome{failing(sighted, run.CodeFailed), blind}, []agent.ResumeReason{again}, 2, run.GatePassed,
		},
		"it has forgotten what an earlier turn saw": {
			[]run.Outcome{failing(sighted, run.CodeFailed), {Tools: blind.Tools, NewConversation: true}, {NewConversation: true}},
			[]agent.ResumeReason{again, nudge}, 3, run.GateUndecided,
		},
		"an earlier turn did not": {
			[]run.Outcome{failing(blind, run.CodeFailed), {}, {}}, []agent.ResumeReason{again, nudge}, 3, run.GateUndecided,
		},
		"only the agent before its fallback saw": {
			[]run.Outcome{failing(sighted, run.CodeUsageLimit), blind, blind},
			[]agent.ResumeReason{again, nudge}, 3, run.GateUndecided,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench()
			var sequels []agent.ResumeReason
			b.outcome = func(call agent.Call) run.Outcome {
				if call.Key.Worker != "a" {
					return sighted
				}
				if call.Reason != "" {
					sequels = append(sequels, call.Reason)
				}
				return test.turns[call.Key.Attempt-1]
			}
			in := input(run.Policy{FailOn: run.High})
			in.Seats[0].Fallback = "other"
			b.ExecuteWorkflow(Deliberate, in)
			require.NoError(t, b.GetWorkflowError())
			require.Equal(t, test.sequels, sequels)
			got, _ := gate.Of(b.final, in.Policy)
			require.Equal(t, test.gate, got)
			kept := b.final.Analyses[0].Call
			require.Equal(t, run.CallKey{Worker: "a", Kind: run.KindInitial, Attempt: test.kept}, kept)
			require.Equal(t, test.gate == run.GateUndecided, b.final.AnsweredBlind(kept))
		})
	}
}

func TestBlindVotersDismissNothing(t *testing.T) {
	for voters, want := range map[run.Outcome]run.FindingStatus{sighted: run.Refuted, blind: run.Unverified} {
		b := newBench()
		b.outcome = func(call agent.Call) run.Outcome {
			if call.Key.Kind == run.KindReverify {
				return voters
			}
			return sighted
		}
		b.reply = func(call agent.Call) agent.Reply {
			if call.Key.Kind == run.KindInitial && call.Key.Worker == "a" {
				return agent.Reply{Claims: []analysis.Claim{{ID: "f", Worker: "a", Severity: run.High}}}
			}
			return agent.Reply{Ballots: []analysis.Ballot{{Case: "f", Verdict: run.Refute, Quoted: true}}}
		}
		in := input(run.Policy{})
		in.Seats = append(in.Seats, run.Seat{Name: "c", Role: run.Worker})
		b.ExecuteWorkflow(Deliberate, in)
		require.Equal(t, want, consensus.Status(b.final.Cases[0]))
		require.Equal(t, voters == sighted, b.final.Complete())
	}
}
