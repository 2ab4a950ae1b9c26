package workflows

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func TestARecordThatCannotBeWrittenIsTriedAgainWhileTheRunWaits(t *testing.T) {
	g := newGuarded(100)
	g.in.Progress.Budget.Spent.Tokens = 100
	var shown run.WaitReason
	for _, name := range activities.Publishers() {
		g.OnActivity(name.Name(), mock.Anything, mock.Anything).Return(func(_ context.Context, s activities.State) (struct{}, error) {
			if g.Now().Sub(g.began) < time.Minute {
				return struct{}{}, errBroken
			}
			_, shown = s.Progress.State()
			return struct{}{}, nil
		})
	}
	var meanwhile run.WaitReason
	g.RegisterDelayedCallback(func() { meanwhile = shown }, 3*time.Minute)
	g.signalAfter(time.Hour, run.SignalResume, control.Resume{BudgetTokens: 1000})
	g.run(t, Deliberate)
	require.Equal(t, run.ForBudget, meanwhile)
}

func TestTheLastRecordIsTriedAgain(t *testing.T) {
	for failures, written := range map[int]bool{lastWriteTries - 1: true, lastWriteTries: false} {
		b := newBench()
		b.OnActivity(activities.Report.Name(), mock.Anything, mock.Anything).Return(struct{}{}, errBroken).Times(failures)
		b.OnActivity(activities.Report.Name(), mock.Anything, mock.Anything).Return(struct{}{}, nil)
		b.ExecuteWorkflow(Deliberate, input(run.Policy{}))
		require.Equal(t, written, b.GetWorkflowError() == nil, "%d failures", failures)
	}
}

func TestAReviewIsPostedAgain(t *testing.T) {
	for failures, want := range map[int]run.State{2: run.Done, 3: run.Incomplete} {
		b := newBench()
		stub(b, activities.StoreState, func(activities.State) run.Ref { return run.Ref{} })
		stub(b, activities.PostReview, func(activities.Settled) string { return "" })
		b.OnActivity(activities.PostReview.Name(), mock.Anything, mock.Anything).Return("", errBroken).Times(failures)
		b.OnActivity(activities.PostReview.Name(), mock.Anything, mock.Anything).Return("link", nil)
		b.ExecuteWorkflow(Deliberate, input(run.Policy{Post: true}))
		var status Status
		require.NoError(t, errors.Join(b.GetWorkflowError(), b.GetWorkflowResult(&status)))
		require.Equal(t, want, status.State)
	}
}

func TestAStagePublishesOnlyBeforeAStepThatCanTakeLong(t *testing.T) {
	b := newBuildBench(run.TypeShip)
	b.in.Policy.Unattended = true
	var phases []run.Phase
	b.onPublish(func(s activities.State) {
		if s.Progress.Build.Stage != "" {
			phases = append(phases, s.Progress.Phase)
		}
	})
	b.run(t, run.WorkflowShip)
	allowed := []run.Phase{
		run.PhaseExecution, run.PhaseExecution, // its set-up, and its call
		run.PhaseChecks, run.PhaseChecks, // its checks, and the proof of its tests
		run.PhaseVerification, run.PhaseClosed,
	}
	// There are fewer if a step ends while a record is still being written.
	for _, phase := range phases {
		i := slices.Index(allowed, phase)
		require.NotEqual(t, -1, i, "one record too many among %v", phases)
		allowed = allowed[i+1:]
	}
	require.Equal(t, run.PhaseExecution, phases[0])
	require.Empty(t, allowed, "the last record is that of its end")
}
