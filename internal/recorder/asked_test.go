package recorder_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/client/clienttest"
	"github.com/synod/synod/internal/recorder"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/state"
	"github.com/synod/synod/internal/store"
)

func TestAQuestionThatIsCutOffOrDamagedLeavesItsRunAsItWas(t *testing.T) {
	c := clienttest.New(t)
	folder := c.Home.Run(clienttest.EndedRun(t, c))
	before, err := folder.Record()
	require.NoError(t, err)

	question := state.New(state.StartPoint{})
	question.Ask = &state.Ask{Number: 1, Finding: "f", Worker: "alpha"}
	question.Attempts = []state.Attempt{{Key: run.CallKey{Worker: "alpha", Kind: run.KindAsk, Round: 1, Attempt: 1}}}
	pending, err := recorder.Update(t.Context(), folder, "", question)
	require.NoError(t, err)
	require.Equal(t, before.State, pending.State)
	require.False(t, pending.Idle())

	// The daemon does this for a workflow that has ended without a report.
	open, err := recorder.OpenState(folder)
	require.NoError(t, err)
	open.Close(run.Failed, "its workflow is gone", time.Now())
	failed, err := recorder.Update(t.Context(), folder, "", open)
	require.NoError(t, err)
	require.Equal(t, analysis.AskFailed, failed.Asked[0].Status)
	require.Equal(t, "its workflow is gone", failed.Asked[0].Failure)
	require.Len(t, failed.Dispatches, 1)
	failed.Asked, failed.Dispatches = nil, nil
	want, err := store.Encode(before)
	require.NoError(t, err)
	got, err := store.Encode(failed)
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(got))

	require.NoError(t, store.Write(folder.Path("asks", "1.json"), []byte("{")))
	require.NoError(t, recorder.Restore(t.Context(), folder, nil))
	damaged, err := folder.Record()
	require.NoError(t, err)
	require.Equal(t, before.State, damaged.State)
	require.Contains(t, damaged.Notes[len(damaged.Notes)-1], "Question 1 of `synod ask` is left out")
}
