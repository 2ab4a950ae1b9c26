package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/supervise"
)

// driftBench has an executor that is done in its ninth turn, and a drift audit after every second.
type driftBench struct {
	*buildBench
	// turns are those after which a drift audit was entered in the journal.
	turns []int
}

func newDriftBench(courses ...supervise.Course) *driftBench {
	b := &driftBench{buildBench: newSupervisionBench()}
	b.in.Policy.MaxTurns, b.in.Policy.DriftEvery = 9, 2
	b.saysDone = func(call agent.Call) bool { return call.Key.Attempt == 9 }
	stub(b.bench, activities.RecordTurn, func(entry activities.JournalEntry) activities.JournalSummary {
		if entry.Audit == nil || !entry.Audit.Call.IsDriftAudit() {
			return activities.JournalSummary{}
		}
		b.turns = append(b.turns, entry.Audit.Turn)
		if entry.Audit.Outcome == supervise.AuditFailed {
			return activities.JournalSummary{Course: supervise.Unsettled}
		}
		return activities.JournalSummary{Course: courses[min(len(b.turns), len(courses))-1], Drift: "A new parser"}
	})
	return b
}

func TestADriftAuditComesEveryFewTurnsAndNeverReplacesTheFinalOne(t *testing.T) {
	b := newDriftBench(supervise.OnCourse)
	b.verdict = objecting
	status := b.run(t, run.WorkflowSupervise)
	require.Equal(t, []int{2, 4, 6, 8}, b.turns)
	require.Equal(t, run.CallKey{Worker: "b", Kind: run.KindVerify, Attempt: 1}, b.calls[run.KindVerify][4].Key)
	require.Equal(t, run.GateFailed, status.Gate)
}

func TestNoDriftAuditIsPaidForWhereItCouldShowNothing(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*driftBench)
		turns   []int
	}{
		"it is off":           {arrange: func(b *driftBench) { b.in.Policy.DriftEvery = 0 }},
		"there is no auditor": {arrange: func(b *driftBench) { b.in.Seats = b.in.Seats[:1] }},
		"every turn is audited": {arrange: func(b *driftBench) {
			b.saysDone, b.verdict = func(agent.Call) bool { return true }, objecting
		}},
		"the files stay the same": {turns: []int{2}, arrange: func(b *driftBench) {
			b.in.Policy.IdleTurns = 9
			b.changes = func(activities.CommitRequest) bool { return b.commits == 0 }
		}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newDriftBench(supervise.OnCourse)
			test.arrange(b)
			b.run(t, run.WorkflowSupervise)
			require.Equal(t, test.turns, b.turns)
		})
	}
}

func TestRepeatedDriftAsksTheUser(t *testing.T) {
	for name, speak := range map[string]func(*driftBench){
		"an answer": func(b *driftBench) {
			b.signalAfter(2*time.Hour, run.SignalAnswer, control.AnswerQuestion{Question: "q1", Text: "Stop that."})
		},
		"a message": func(b *driftBench) { b.signalAfter(2*time.Hour, run.SignalMessage, control.Message{Text: "No."}) },
	} {
		t.Run(name, func(t *testing.T) {
			// An audit that settles nothing does not clear the drift before it.
			b := newDriftBench(supervise.Drifted, supervise.Unsettled, supervise.Drifted)
			meanwhile := b.statusAfter(t, time.Hour)
			speak(b)
			require.Equal(t, run.GatePassed, b.run(t, run.WorkflowSupervise).Gate)
			require.Equal(t, run.ForAnswer, meanwhile.WaitingFor)
			require.Len(t, b.final.Questions, 1)
			require.Regexp(t, "^After turn 6 .*A new parser", b.final.Questions[0].Text)
		})
	}
}

func TestDriftStopsNoRunThatComesBackOnCourseOrIsUnattended(t *testing.T) {
	back := newDriftBench(supervise.Drifted, supervise.OnCourse, supervise.Drifted, supervise.OnCourse)
	alone := newDriftBench(supervise.Drifted)
	alone.in.Policy.Unattended = true
	for _, b := range []*driftBench{back, alone} {
		require.Equal(t, run.GatePassed, b.run(t, run.WorkflowSupervise).Gate)
		require.Len(t, b.turns, 4)
		require.Empty(t, b.final.Questions)
	}
}

func TestAFailedDriftAuditIsEnteredAsSuchAndLeavesNoGap(t *testing.T) {
	b := newDriftBench(supervise.OnCourse)
	b.saysDone = never
	b.reply = func(call agent.Call) agent.Reply {
		if call.Key.IsDriftAudit() {
			return agent.Reply{Invalid: true, Objected: true}
		}
		return b.answer(call)
	}
	require.Equal(t, run.Done, b.run(t, run.WorkflowSupervise).State)
	require.Equal(t, supervise.DriftState{Turn: 8}, b.final.Supervision.Drift)
	require.Empty(t, b.final.Gaps)
}
