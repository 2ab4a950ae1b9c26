package run

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheTableOfRunTypesIsConsistent(t *testing.T) {
	var names []string
	for _, row := range Types {
		require.NotEmpty(t, row.Name)
		require.NotContains(t, names, row.Name)
		names = append(names, row.Name)
		require.Equal(t, row, TypeOf(row.Name))
		require.False(t, row.Plans && row.UnderPlan, "%s cannot draft the plan that it works under", row.Name)
		require.True(t, row.UnderPlan || !row.OwnsStages, "%s owns stages of no plan", row.Name)
		require.True(t, row.MakesBranch || !row.ForWorkingTree, "%s has nothing to apply", row.Name)
		require.Equal(t, row.Plans, row.TakesFlag(FlagPlan), row.Name)
		require.Equal(t, row.InTurns, row.TakesSignal(SignalAmend), row.Name)
		require.Equal(t, row.InTurns, row.HasRole(Auditor), row.Name)
	}
}

func TestAnyOtherNameIsAnAnalysis(t *testing.T) {
	row := TypeOf("threat-model")
	require.Equal(t, "threat-model", row.Name)
	require.False(t, row.Builds())
	require.True(t, row.TakesSignal(SignalReverify))
	require.False(t, row.HasRole(Executor))
}
