package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/supervise"
)

func newSupervisionBench() *buildBench {
	b := newBuildBench(run.TypeSupervise)
	b.in.Seats = run.Seats{{Name: "a", Role: run.Executor}, {Name: "b", Role: run.Auditor}}
	b.in.Progress = state.New(state.StartPoint{Base: "base", Contract: run.Ref{Path: "contract", Digest: "first"}})
	return b
}

func never(agent.Call) bool { return false }

func TestASupervisedRunEndsWhenItIsProvablyDoneOrLeadsNowhere(t *testing.T) {
	for name, test := range map[string]struct {
		arrange       func(*buildBench)
		gate          run.Gate
		reason        string
		turns, audits int
	}{
		"it is done in the third turn": {
			arrange: func(b *buildBench) { b.saysDone = func(call agent.Call) bool { return call.Key.Attempt == 3 } },
			gate:    run.GatePassed, turns: 3, audits: 1,
		},
		"a claim fails its check, and is not audited": {
			arrange: func(b *buildBench) {
				b.passes = func(r activities.CheckRequest) bool { return r.Commit != "commit 1" }
			},
			gate: run.GatePassed, turns: 2, audits: 1,
		},
		"the auditor always objects": {
			arrange: func(b *buildBench) { b.verdict = objecting },
			gate:    run.GateFailed, reason: "out of turns after 5", turns: 5, audits: 5,
		},
		"nothing changes": {
			arrange: func(b *buildBench) {
				b.saysDone = never
				b.changes = func(activities.CommitRequest) bool { return false }
			},
			gate: run.GateFailed, reason: "no progress in 2 turns", turns: 2,
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newSupervisionBench()
			test.arrange(b)
			status := b.run(t, run.WorkflowSupervise)
			require.Equal(t, test.gate, status.Gate)
			require.Contains(t, status.Reason, test.reason)
			require.Len(t, b.calls[run.KindExecute], test.turns)
			require.Len(t, b.calls[run.KindVerify], test.audits)
		})
	}
}

func TestWorkWithNoCheckNeedsTheUsersApproval(t *testing.T) {
	b := newSupervisionBench()
	b.checks = nil
	meanwhile := b.statusAfter(t, time.Hour)
	b.signalAfter(2*time.Hour, run.SignalReject, control.Reject{Reason: "Not yet."})
	b.signalAfter(3*time.Hour, run.SignalApprove, control.Approve{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowSupervise).Gate)
	require.Equal(t, run.ForApproval, meanwhile.WaitingFor)
	require.Equal(t, supervise.ByApproval, b.final.Supervision.Grounds)
	require.Len(t, b.calls[run.KindExecute], 2)
}

func TestAnAmendmentVoidsTheAudit(t *testing.T) {
	b := newSupervisionBench()
	b.checks = nil
	stub(b.bench, activities.Amend, func(activities.AmendRequest) run.Ref {
		b.checks = []string{checkName}
		return run.Ref{Path: "contract", Digest: "second"}
	})
	b.signalAfter(time.Hour, run.SignalAmend, control.Amend{Checks: []string{"make test"}})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowSupervise).Gate)
	require.Equal(t, supervise.ByChecksAndAudit, b.final.Supervision.Grounds)
	require.Equal(t, "second", b.final.Supervision.Contract.Digest)
	require.Len(t, b.calls[run.KindVerify], 2)
}

func TestAMessageReachesTheNextTurnOnce(t *testing.T) {
	b := newSupervisionBench()
	b.in.Policy.Stepwise = true
	b.saysDone = func(call agent.Call) bool { return call.Key.Attempt == 3 }
	var told [][]string
	stub(b.bench, activities.WriteCallInput, func(r activities.CallInputRequest) run.Ref {
		if r.Kind == run.KindExecute {
			told = append(told, r.Progress.Supervision.Told)
		}
		return run.Ref{}
	})
	b.signalAfter(time.Hour, run.SignalResume, control.Resume{Message: "Use the old parser."})
	b.signalAfter(2*time.Hour, run.SignalResume, control.Resume{})
	b.run(t, run.WorkflowSupervise)
	require.Equal(t, [][]string{nil, {"Use the old parser."}, nil}, told)
}

func TestOnlyTheAuditorsTimeIsShortenedByTheDeadline(t *testing.T) {
	b := newSupervisionBench()
	b.in.Policy.Deadline = time.Hour
	b.run(t, run.WorkflowSupervise)
	require.Zero(t, b.calls[run.KindExecute][0].Time)
	require.Equal(t, time.Hour, b.calls[run.KindVerify][0].Time.Round(time.Minute))
}
