package workflows

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
)

func TestLintersRunFirstAndFailNothing(t *testing.T) {
	b := newBench()
	var steps []string
	stub(b, activities.Setup, func(step activities.Step) control.Obstacle {
		steps = append(steps, step.Name)
		return control.Obstacle{}
	})
	stub(b, activities.Dispatch, func(agent.Call) bool {
		steps = append(steps, "call")
		return true
	})
	lint := func(_ context.Context, in activities.LintRequest) (string, error) {
		steps = append(steps, in.Name)
		switch in.Name {
		case "lint.1.1":
			return "", temporal.NewNonRetryableApplicationError("rebooted", activities.ErrorLost, nil)
		case "lint.2.1":
			return "", temporal.NewNonRetryableApplicationError("no shell", "Failed", nil)
		default:
			return "It reported 1 result.", nil
		}
	}
	b.RegisterActivityWithOptions(lint, activity.RegisterOptions{Name: activities.Lint.Name()})
	b.ExecuteWorkflow(Deliberate, input(run.Policy{Linters: []string{"vet", "broken"}}))
	require.NoError(t, b.GetWorkflowError())
	require.Equal(t, []string{
		"restore.lint.1.1", "lint.1.1", "restore.lint.1.2", "lint.1.2", "restore.lint.2.1", "lint.2.1", "call", "call",
	}, steps)
	require.Equal(t, []string{
		"It reported 1 result.", "The agents are given nothing from the check broken, which could not be run: no shell.",
	}, b.final.Remarks)
	require.Equal(t, run.Done, b.final.Outcome)
}
