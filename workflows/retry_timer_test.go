package workflows

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

// breakSetUp fails the executor's set-up for that long, and returns the seconds at which it was tried.
func (b *buildBench) breakSetUp(length time.Duration, transient bool) *[]int {
	began, tries := b.Now(), []int{}
	b.in.Policy.Patience = 10 * time.Minute
	stub(b.bench, activities.Setup, func(step activities.Step) control.Obstacle {
		if step.Seat == "" {
			return control.Obstacle{}
		}
		tries = append(tries, int(b.Now().Sub(began).Round(time.Second).Seconds()))
		if b.Now().Sub(began) >= length {
			return control.Obstacle{}
		}
		return control.Obstacle{Detail: "the registry is down", Transient: transient}
	})
	return &tries
}

func TestASetUpIsTriedAgainOnATimer(t *testing.T) {
	resumeAt := func(at time.Duration) func(*buildBench) {
		return func(b *buildBench) { b.signalAfter(at, run.SignalResume, control.Resume{}) }
	}
	for name, test := range map[string]struct {
		broken    time.Duration
		transient bool
		arrange   func(*buildBench)
		tries     []int
	}{
		"it needs nobody":             {30 * time.Second, true, func(*buildBench) {}, []int{0, 2, 10, 42}},
		"under --ci too":              {5 * time.Second, true, func(b *buildBench) { b.in.Policy.CI = true }, []int{0, 2, 10}},
		"a resume ends a pause":       {15 * time.Second, true, resumeAt(20 * time.Second), []int{0, 2, 10, 20}},
		"then it waits for a person":  {3601 * time.Second, true, resumeAt(time.Hour), []int{0, 2, 10, 42, 3600, 3602}},
		"a missing command waits now": {time.Minute, false, resumeAt(time.Hour), []int{0, 3600}},
		"the patience bounds it": {time.Minute, true, func(b *buildBench) {
			b.in.Policy.Patience = 5 * time.Second
			resumeAt(time.Hour)(b)
		}, []int{0, 2, 5, 3600}},
		"a paused run tries nothing": {time.Second, true, func(b *buildBench) {
			b.signalAfter(time.Second, run.SignalPause, control.Pause{})
			resumeAt(time.Hour)(b)
		}, []int{0, 3600}},
	} {
		t.Run(name, func(t *testing.T) {
			b := newStageBench()
			tries := b.breakSetUp(test.broken, test.transient)
			test.arrange(b)
			require.Equal(t, run.GatePassed, b.run(t, run.WorkflowStage).Gate)
			require.Equal(t, test.tries, *tries)
			require.Equal(t, 1, b.final.Build.Attempts)
		})
	}
}

func TestARunNeedsAPersonOnlyAfterItsTimedRetries(t *testing.T) {
	b := newStageBench()
	b.breakSetUp(time.Hour, true)
	retrying, after := b.statusAfter(t, 20*time.Second), b.statusAfter(t, time.Minute)
	b.signalAfter(time.Hour, run.SignalResume, control.Resume{})
	b.run(t, run.WorkflowStage)
	require.Equal(t, run.Running, retrying.State)
	require.Equal(t, run.ForSetup, after.WaitingFor)
}

func TestUnderCIARunFailsAfterItsTimedRetries(t *testing.T) {
	b := newStageBench()
	tries := b.breakSetUp(time.Hour, true)
	b.in.Policy.CI = true
	b.ExecuteWorkflow(run.WorkflowStage, b.in)
	require.ErrorContains(t, b.GetWorkflowError(), "the registry is down")
	require.Len(t, *tries, 1+setupRetries)
}

func TestOnlyAnErrorOfTheNetworkIsTriedAgainOnATimer(t *testing.T) {
	for kind, tries := range map[string]int{activities.ErrorNetwork: 1 + networkRetries, activities.ErrorFull: 1} {
		b := newStageBench()
		b.in.Policy.Patience = 10 * time.Minute
		began, failures := b.Now(), 0
		b.RegisterActivityWithOptions(func(context.Context, activities.BranchRequest) (activities.None, error) {
			if b.Now().Sub(began) >= time.Hour {
				return activities.None{}, nil
			}
			failures++
			return activities.None{}, temporal.NewNonRetryableApplicationError("it failed", kind, nil)
		}, activity.RegisterOptions{Name: activities.Branch.Name(), DisableAlreadyRegisteredCheck: true})
		b.signalAfter(time.Hour, run.SignalResume, control.Resume{})
		require.Equal(t, run.GatePassed, b.run(t, run.WorkflowStage).Gate)
		require.Equal(t, tries, failures, kind)
	}
}
