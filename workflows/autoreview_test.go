package workflows

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/converter"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/autoreview"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

const (
	quietPeriod = 2 * time.Minute
	reviewTakes = 10 * time.Minute
)

// autoBench notes when the workflow tries to start a review. The first tries get the answers, and later ones a run.
type autoBench struct {
	*bench
	began   time.Time
	answers []autoreview.Start
	tries   []time.Duration
}

func newAutoBench(commits ...time.Duration) *autoBench {
	b := &autoBench{bench: newBench()}
	b.began = b.Now()
	b.RegisterWorkflowWithOptions(AutoReview, workflow.RegisterOptions{Name: autoreview.Workflow})
	stub(b.bench, activities.StartAutoReview, func(autoreview.Key) autoreview.Start {
		b.tries = append(b.tries, b.Now().Sub(b.began).Round(time.Second))
		if len(b.tries) <= len(b.answers) {
			return b.answers[len(b.tries)-1]
		}
		return autoreview.Start{Run: "r"}
	})
	stub(b.bench, activities.AwaitAutoReview, func(autoreview.Review) activities.None { return activities.None{} })
	b.OnActivity(activities.AwaitAutoReview.Name(), mock.Anything, mock.Anything).After(reviewTakes).Return(activities.None{}, nil)
	for _, at := range commits {
		b.RegisterDelayedCallback(func() { b.SignalWorkflow(autoreview.SignalCommit, autoreview.Commit{Quiet: quietPeriod}) }, at)
	}
	return b
}

func (b *autoBench) requireTries(t *testing.T, in autoreview.Input, want ...time.Duration) {
	t.Helper()
	b.ExecuteWorkflow(autoreview.Workflow, in)
	require.NoError(t, b.GetWorkflowError())
	require.Equal(t, want, b.tries)
}

func TestFiveQuickCommitsGiveOneReviewAndTheWorkflowEnds(t *testing.T) {
	b := newAutoBench(0, time.Minute, 2*time.Minute, 3*time.Minute, 4*time.Minute)
	b.requireTries(t, autoreview.Input{}, 4*time.Minute+quietPeriod)
	require.Equal(t, 4*time.Minute+quietPeriod+reviewTakes, b.Now().Sub(b.began).Round(time.Second))
}

func TestCommitsDuringAReviewGiveOneMoreAfterIt(t *testing.T) {
	b := newAutoBench(0, 3*time.Minute, 6*time.Minute, 9*time.Minute)
	b.requireTries(t, autoreview.Input{}, quietPeriod, quietPeriod+reviewTakes+quietPeriod)
}

func TestAnotherBranchsReviewIsWaitedFor(t *testing.T) {
	b := newAutoBench(0)
	b.answers = []autoreview.Start{{Run: "other", Busy: true}}
	b.requireTries(t, autoreview.Input{}, quietPeriod, quietPeriod+reviewTakes)
}

func TestASpentBudgetWaitsForTomorrowAndIsAskedAgainAfterACommit(t *testing.T) {
	b := newAutoBench(0, time.Hour)
	spent := autoreview.Start{Tomorrow: b.began.Add(9 * time.Hour)}
	b.answers = []autoreview.Start{spent, spent}
	b.requireTries(t, autoreview.Input{}, quietPeriod, time.Hour+quietPeriod, 9*time.Hour)
}

func TestAReviewThatCannotStartIsNotTriedAgain(t *testing.T) {
	b := newAutoBench(0)
	b.answers = []autoreview.Start{{}}
	b.requireTries(t, autoreview.Input{}, quietPeriod)
}

func TestALongHistoryContinuesAsNewWithItsLastCommit(t *testing.T) {
	b := newAutoBench(0, time.Minute)
	b.RegisterDelayedCallback(func() { b.SetCurrentHistoryLength(maxAutoReviewEvents + 1) }, time.Second)
	b.ExecuteWorkflow(autoreview.Workflow, autoreview.Input{Key: "k"})
	continued, ok := errors.AsType[*workflow.ContinueAsNewError](b.GetWorkflowError())
	require.True(t, ok, b.GetWorkflowError())
	var in autoreview.Input
	require.NoError(t, converter.GetDefaultDataConverter().FromPayloads(continued.Input, &in))
	require.Equal(t, autoreview.Key("k"), in.Key)

	next := newAutoBench()
	next.began = b.began
	next.requireTries(t, in, time.Minute+quietPeriod)
}

func TestACancelledWorkflowStartsNoReview(t *testing.T) {
	b := newAutoBench(0)
	b.RegisterDelayedCallback(b.CancelWorkflow, time.Minute)
	b.ExecuteWorkflow(autoreview.Workflow, autoreview.Input{})
	require.True(t, temporal.IsCanceledError(b.GetWorkflowError()))
	require.Empty(t, b.tries)
}

func TestAnAutomaticReviewFailsWhereItWouldWaitForAPerson(t *testing.T) {
	b := newBench()
	in := input(run.Policy{Unattended: true, Automatic: true, Budget: run.Amount{USD: 1}})
	in.Progress = state.New(state.StartPoint{})
	in.Progress.Budget = control.Budget{Limit: in.Policy.Budget, Spent: run.Amount{USD: 2}}
	b.ExecuteWorkflow(run.WorkflowDeliberate, in)
	require.Equal(t, run.Failed, b.final.Outcome)
	require.Contains(t, b.final.Failure, "an automatic review cannot wait, and this one needs to (budget)")
}
