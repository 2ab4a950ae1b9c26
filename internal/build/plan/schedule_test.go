package plan

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
)

func TestSchedulingADiamond(t *testing.T) {
	graph := []build.Node{
		{ID: "top", State: build.StageVerified, Commit: "t"},
		{ID: "left", State: build.StagePending, Run: "other", DependsOn: []string{"top"}, Commit: "l"},
		{ID: "right", State: build.StagePending, Run: "r", DependsOn: []string{"top"}, Commit: "r"},
		{ID: "bottom", State: build.StagePending, Run: "r", DependsOn: []string{"left", "right"}, Commit: "b"},
	}
	require.Equal(t, []string{"left", "right", "top"}, Ancestors(graph, "bottom"))
	require.Equal(t, []string{"l", "r"}, Tips(graph, []string{"top", "left", "right"}))
	require.Equal(t, "right", Ready(graph, "r").ID)

	Find(graph, "right").State = build.StageVerified
	require.Nil(t, Ready(graph, "r"), "another run has yet to build left")

	Block(graph, "r", "top")
	require.Equal(t, []string{"bottom"}, In(graph, build.StageBlocked), "only the run's own waiting stages")
}
