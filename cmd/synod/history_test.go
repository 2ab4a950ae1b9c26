package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	"go.temporal.io/api/temporalproto"
	sdk "go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	sdkworker "go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/worker"
)

// historiesVariable names a folder into which the scripts put their histories, as for worker/testdata.
const historiesVariable = "SYNOD_TEST_HISTORIES"

// replay NAME [ID] replays the history of the last run, or of that workflow, as the real server has recorded it.
func replay(ts *testscript.TestScript, _ bool, args []string) {
	temporal, last := dialLast(ts)
	defer temporal.Close()
	ts.Check(replayHistory(context.Background(), temporal, append(args, last)[1], args[0]))
}

func replayHistory(ctx context.Context, temporal sdk.Client, id, name string) error {
	_ = temporal.GetWorkflow(ctx, id, "").Get(ctx, nil) // only to await its end, which may be a failure

	var recorded history.History
	for events := temporal.GetWorkflowHistory(ctx, id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
		event := must(events.Next())
		if event.GetEventType() == enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED && event.GetUserMetadata().GetSummary() == nil {
			return fmt.Errorf("event %d has no summary for the Web UI", event.GetEventId())
		}
		recorded.Events = append(recorded.Events, event)
	}
	replayer := sdkworker.NewWorkflowReplayer()
	worker.RegisterWorkflows(replayer)
	err := replayer.ReplayWorkflowHistoryWithOptions(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), &recorded,
		sdkworker.ReplayWorkflowHistoryOptions{OriginalExecution: workflow.Execution{ID: id}})
	dir := os.Getenv(historiesVariable)
	if err != nil || dir == "" {
		return err
	}
	var zipped bytes.Buffer
	zipper, host := gzip.NewWriter(&zipped), must(os.Hostname())
	must(zipper.Write(bytes.ReplaceAll(must(temporalproto.CustomJSONMarshalOptions{}.Marshal(&recorded)), fmt.Appendf(nil, "@%s@", host), []byte("@host@"))))
	return cmp.Or(zipper.Close(), os.WriteFile(filepath.Join(dir, name+".json.gz"), zipped.Bytes(), 0o600))
}
