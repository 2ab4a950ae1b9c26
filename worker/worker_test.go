package worker

import (
	"testing"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/internal/run"
)

type registeredNames []string

func (r *registeredNames) RegisterWorkflowWithOptions(_ any, options workflow.RegisterOptions) {
	*r = append(*r, options.Name)
}

func TestEveryRunTypesWorkflowIsRegistered(t *testing.T) {
	var names registeredNames
	RegisterWorkflows(&names)
	require.Contains(t, names, run.TypeOf(run.TypeReview).Workflow)
	for _, row := range run.Types {
		require.Contains(t, names, row.Workflow, row.Name)
	}
}
