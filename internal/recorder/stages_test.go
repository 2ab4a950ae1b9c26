package recorder

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

func TestAFailedStageThatGaveNoReasonHasThatOfItsParent(t *testing.T) {
	texts := &Texts{
		Folder: store.At(t.TempDir()).Run("r"), Spec: &frozen.Spec{ID: "r", Build: &frozen.BuildSpec{}},
		Progress: &state.Progress{}, approved: &build.Option{},
	}
	node := build.Node{ID: "one", Run: "r", State: build.StageFailed, Reason: "the run was stopped"}
	require.Equal(t, "the run was stopped", texts.stage(node).Reason)
	node.State = build.StageRunning
	require.Empty(t, texts.stage(node).Reason)
}
