package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func TestARunThatWasOutOfTurnsGoesOnInANewConversation(t *testing.T) {
	first := newSupervisionBench()
	first.saysDone = never
	require.Equal(t, run.GateFailed, first.run(t, run.WorkflowSupervise).Gate)

	b := newSupervisionBench()
	b.commits = first.commits
	b.saysDone = func(call agent.Call) bool { return call.Key.Attempt == 7 }
	b.in.Progress = first.final
	b.in.Progress.Resume(control.Resume{MaxTurns: 8})
	b.in.Progress.ReopenForTurns(b.in.Seats, false)
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowSupervise).Gate)
	turns := b.calls[run.KindExecute]
	require.Len(t, turns, 2)
	require.Equal(t, "commit 5", turns[0].Commit)
	require.Equal(t, []agent.ResumeReason{"", agent.AfterTurn}, []agent.ResumeReason{turns[0].Reason, turns[1].Reason})
}

func TestTheUsersEditsToASupervisedRunAreTakenIn(t *testing.T) {
	for name, test := range map[string]struct {
		seats, turns int
		commit       string
	}{
		"an audit finds them complete":       {seats: 2, turns: 1, commit: "commit 2"},
		"checks alone do not finish the run": {seats: 1, turns: 2, commit: "commit 3"},
	} {
		t.Run(name, func(t *testing.T) {
			b := newSupervisionBench()
			b.in.Seats = b.in.Seats[:test.seats]
			b.in.Policy.Stepwise = true
			b.saysDone = func(call agent.Call) bool { return call.Key.Attempt == 2 }
			byHand := 0
			b.changes = func(r activities.CommitRequest) bool {
				if r.Call == nil {
					byHand++
				}
				return true
			}
			b.signalAfter(time.Hour, run.SignalPause, control.Pause{Checkout: true})
			meanwhile := b.statusAfter(t, 2*time.Hour)
			b.signalAfter(3*time.Hour, run.SignalResume, control.Resume{})
			status := b.run(t, run.WorkflowSupervise)
			require.Equal(t, run.Paused, meanwhile.State)
			require.Equal(t, 1, byHand)
			require.Equal(t, run.GatePassed, status.Gate)
			require.Equal(t, test.commit, status.Commit)
			require.Len(t, b.calls[run.KindExecute], test.turns)
		})
	}
}
