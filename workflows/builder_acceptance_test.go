package workflows

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// withTestWriter has seat b write tests, of which the first few are refused.
func (b *buildBench) withTestWriter(refusals int) *buildBench {
	b.in.Seats = append(b.in.Seats, run.Seat{Name: "b", Role: run.TestWriter})
	stub(b.bench, activities.FreezeTests, func(activities.FreezeRequest) activities.Freezing {
		refusals--
		if refusals >= 0 {
			return activities.Freezing{Refusal: "its tests pass already"}
		}
		return activities.Freezing{}
	})
	return b
}

func TestTheExecutorStartsOnlyFromFrozenOrReleasedTests(t *testing.T) {
	answer := func(text string) func(*buildBench) {
		return func(b *buildBench) {
			b.signalAfter(time.Hour, run.SignalAnswer, control.AnswerQuestion{Question: "q1", Text: text})
		}
	}
	for name, test := range map[string]struct {
		refusals int
		arrange  func(*buildBench)
		turns    int
		// start is the commit on which the executor begins. It is empty if the stage fails first.
		start string
	}{
		"tests that fail":              {0, func(*buildBench) {}, 1, "commit 1"},
		"one turn to correct them":     {1, func(*buildBench) {}, 2, "commit 2"},
		"an answer earns another turn": {2, answer("try again"), 3, "commit 3"},
		"a release":                    {2, answer(run.AnswerRelease), 2, "base"},
		"nobody to ask":                {2, func(b *buildBench) { b.in.Policy.Unattended = true }, 2, ""},
		"a release in advance": {0, func(b *buildBench) {
			b.in.Progress.Waivers = []run.Waiver{{ID: build.AcceptanceCheck("s"), Reason: "Only docs."}}
		}, 0, "base"},
		"a writer that never answers": {0, func(b *buildBench) {
			b.outcome = func(agent.Call) run.Outcome { return run.Outcome{Code: run.CodeTimeout} }
		}, 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			b := newStageBench().withTestWriter(test.refusals)
			test.arrange(b)
			status := b.run(t, run.WorkflowStage)
			require.Len(t, b.calls[run.KindTests], test.turns)
			if test.start == "" {
				require.Equal(t, run.GateFailed, status.Gate)
				require.Contains(t, status.Reason, "b wrote no usable acceptance tests")
				require.Empty(t, b.calls[run.KindExecute])
				return
			}
			require.Equal(t, run.GatePassed, status.Gate)
			require.Equal(t, test.start, b.calls[run.KindExecute][0].Commit)
		})
	}
}

func TestAFailedSetUpDoesNotCostTheTestWriterATurn(t *testing.T) {
	b := newStageBench().withTestWriter(0)
	failed := false
	stub(b.bench, activities.Setup, func(step activities.Step) control.Obstacle {
		if step.Seat == "" && !failed {
			failed = true
			return control.Obstacle{Detail: "the set-up failed"}
		}
		return control.Obstacle{}
	})
	waiting := b.statusAfter(t, time.Minute)
	b.signalAfter(time.Hour, run.SignalResume, control.Resume{})
	require.Equal(t, run.GatePassed, b.run(t, run.WorkflowStage).Gate)
	require.Equal(t, run.ForSetup, waiting.WaitingFor)
	require.Len(t, b.calls[run.KindTests], 1)
	require.Equal(t, "commit 1", b.calls[run.KindExecute][0].Commit)
}

func TestAnAmendmentNeitherSkipsTheTestsNorUndoesARelease(t *testing.T) {
	release := run.Waiver{ID: build.AcceptanceCheck(""), Reason: "They are wrong."}
	for _, waivers := range [][]run.Waiver{nil, {release}} {
		b := newBuildBench(run.TypeSupervise).withTestWriter(0)
		stub(b.bench, activities.Amend, func(activities.AmendRequest) run.Ref { return run.Ref{Path: "amended"} })
		b.in.Progress.Build.Purpose = build.OfContract
		b.in.Progress.Amendments = []control.Amend{{Objective: "Something else."}}
		b.in.Progress.Waivers = append([]run.Waiver{{ID: criterion, Reason: "No matter."}}, waivers...)
		b.run(t, run.WorkflowSupervise)
		require.Len(t, b.calls[run.KindTests], 1-len(waivers))
		require.Equal(t, waivers, b.final.Waivers)
	}
}
