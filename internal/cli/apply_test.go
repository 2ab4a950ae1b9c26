package cli

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/workspace"
)

func TestConflictMessages(t *testing.T) {
	markable := workspace.Conflict{Path: "a.go", Kind: workspace.ConflictText}
	blocking := workspace.Conflict{Path: "lib", Kind: workspace.ConflictSubmodule}
	require.NoError(t, conflictError(workspace.Applied{}))

	err := conflictError(workspace.Applied{Conflicts: []workspace.Conflict{markable}})
	require.EqualError(t, err, "there are conflict markers in a.go")

	err = conflictError(workspace.Applied{Refused: true, Conflicts: []workspace.Conflict{markable}})
	require.EqualError(t, err, "nothing was changed, since your working tree conflicts with the result in a.go")
	require.Contains(t, fault.NextStep(err), "add --conflicts")

	err = conflictError(workspace.Applied{Refused: true, Conflicts: []workspace.Conflict{markable, blocking}})
	require.ErrorContains(t, err, "in lib (a submodule), a.go", "what markers cannot solve comes first")
	require.Equal(t, "merge the run's branch with git instead", fault.NextStep(err))
}
