package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	sdk "go.temporal.io/sdk/client"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

func (w world) dial(tb testing.TB) sdk.Client {
	tb.Helper()
	server := daemonctl.Embedded(store.At(w.path("synod")))
	info, _ := server.Running()
	temporal, err := sdk.Dial(must(server.Options(tb.Context(), info.Address)))
	require.NoError(tb, err)
	tb.Cleanup(temporal.Close)
	return temporal
}

// endure supervises for so many turns while plain signals keep coming, and returns the record and the longest history.
func endure(tb testing.TB, turns int) (final *record.Record, longest int64) {
	tb.Helper()
	w, command := newWorld(tb, `alpha.execute sh 'echo $$ > n'`, `alpha.execute with '{"done": false}'`,
		fmt.Sprintf(`alpha.execute turn %d hold quiet`, turns-1), fmt.Sprintf(`alpha.execute turn %d with '{"done": true}'`, turns))
	out, err := command("synod", "supervise", "Go on", "--check", "true", "--auditor", "off", "--max-turns", strconv.Itoa(turns), "--detach").CombinedOutput()
	require.NoError(tb, err, "%s", out)
	home := store.At(w.path("synod"))
	folder, temporal := home.Run(string(must(os.ReadFile(home.Path(store.LastRun))))), w.dial(tb)

	var sent []string
	for now := must(folder.Recent()); now.Supervision.Turns < turns-1; now = must(folder.Recent()) {
		require.False(tb, now.State.Closed(), now.Summary)
		sent = append(sent, strconv.Itoa(len(sent)))
		require.NoError(tb, temporal.SignalWorkflow(tb.Context(), folder.ID, "", string(run.SignalMessage), control.Message{Text: sent[len(sent)-1]}))
		time.Sleep(150 * time.Millisecond)
	}
	require.NoError(tb, store.Write(w.path("quiet"), nil))
	out, err = command("synod", "watch").CombinedOutput()
	require.NoError(tb, err, "%s", out)

	final = must(folder.Record())
	require.Len(tb, final.Dispatches, turns)
	var delivered []string
	for _, message := range final.Supervision.Messages {
		delivered = append(delivered, message.Text)
	}
	require.Equal(tb, sent, delivered)
	require.Less(tb, len(must(folder.Progress()).Attempts), 45)
	require.True(tb, testkit.Await(func() bool {
		listed := must(temporal.ListWorkflow(context.Background(), &workflowservice.ListWorkflowExecutionsRequest{Query: "ExecutionStatus != 'Running'"}))
		for _, execution := range listed.GetExecutions() {
			longest = max(longest, execution.GetHistoryLength())
		}
		return len(listed.GetExecutions()) > 1
	}), "it never continued as new")
	return final, longest
}

func TestLongSupervisionLosesNoSignalWhenItContinuesAsNew(t *testing.T) {
	testkit.Long(t)
	_, longest := endure(t, 45)
	require.Less(t, longest, int64(1800))
}
