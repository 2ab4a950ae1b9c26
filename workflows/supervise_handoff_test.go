package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func newSupervisedHandoffBench() *buildBench {
	b := newSupervisionBench()
	b.in.Policy.Handoff = true
	return b
}

func TestSupervisedWorkIsPushedOnlyOnceItsPushIsApproved(t *testing.T) {
	b := newSupervisedHandoffBench()
	b.checks = nil // so the work itself needs an approval first
	b.signalAfter(time.Hour, run.SignalApprove, control.Approve{})
	b.signalAfter(2*time.Hour, run.SignalMessage, control.Message{Text: "No turn would get this."})
	b.signalAfter(3*time.Hour, run.SignalApprove, control.Approve{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowSupervise).Gate)
	require.Equal(t, []time.Duration{3 * time.Hour}, b.pushes)
	require.Contains(t, b.final.Refusals[0].Reason, "reject")
}

func TestSupervisedWorkThatDoesNotPassOrChangesNothingIsNotHandedOff(t *testing.T) {
	failing, empty := newSupervisedHandoffBench(), newSupervisedHandoffBench()
	failing.verdict = objecting
	empty.changes = func(activities.CommitRequest) bool { return false }
	for _, b := range []*buildBench{failing, empty} {
		b.run(t, run.WorkflowSupervise)
		require.Zero(t, b.final.Supervision.Handoffs)
	}
}

func TestARejectedPushGivesTheWorkBackToTheExecutor(t *testing.T) {
	b := newSupervisedHandoffBench()
	stub(b.bench, activities.RetireHandoff, func(activities.Target) activities.None { return activities.None{} })
	var probes []activities.Step
	stub(b.bench, activities.TryMerge, func(step activities.Step) activities.TriedMerge {
		probes = append(probes, step)
		return activities.TriedMerge{Base: step.Base, Commit: step.Commit}
	})
	b.signalAfter(time.Hour, run.SignalReject, control.Reject{Reason: "Add docs."})
	b.signalAfter(2*time.Hour, run.SignalApprove, control.Approve{})
	status := b.run(t, run.WorkflowSupervise)
	require.Equal(t, run.Done, status.State)
	require.Equal(t, run.GatePassed, status.Gate)
	require.Equal(t, []time.Duration{2 * time.Hour}, b.pushes)
	require.Equal(t, "commit 2", probes[1].Commit)
	require.NotEqual(t, probes[0].Name, probes[1].Name)
}

func TestSupervisedWorkThatConflictsWithTheBaseDoesNotPass(t *testing.T) {
	b := newSupervisedHandoffBench()
	b.findsBase(movedBase("new", "calc.go"))
	require.Equal(t, run.GateFailed, b.run(t, run.WorkflowSupervise).Gate)
	require.Empty(t, b.pushes)
}
