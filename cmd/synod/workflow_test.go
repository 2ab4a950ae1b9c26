package main

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"
	sdk "go.temporal.io/sdk/client"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/testkit"
)

// dialLast connects to a script's server, and returns the id of its last run.
func dialLast(ts *testscript.TestScript) (sdk.Client, string) {
	home := store.At(ts.Getenv(store.HomeVariable))
	server := daemonctl.Embedded(home)
	info, _ := server.Running()
	return must(sdk.Dial(must(server.Options(context.Background(), info.Address)))), ts.ReadFile(home.Path(store.LastRun))
}

// workflow PART ACTION deals with a workflow of the last run, whose root has the part "root". The actions are:
//
//	lengthen       fill its history until it has continued as new
//	terminate      end it as the Web UI's button does
//	is STATUS      wait until Temporal gives it that status
//	timeline       print what the Web UI's timeline shows of it
func onWorkflow(ts *testscript.TestScript, _ bool, args []string) {
	ctx := context.Background()
	temporal, last := dialLast(ts)
	defer temporal.Close()
	id := run.WorkflowID(last, strings.TrimPrefix(args[0], "root"))
	switch args[1] {
	case "lengthen":
		lengthen(ctx, temporal, id)
	case "terminate":
		ts.Check(temporal.TerminateWorkflow(ctx, id, "", "by a test"))
	case "is":
		status := func() string {
			return must(temporal.DescribeWorkflowExecution(ctx, id, "")).GetWorkflowExecutionInfo().GetStatus().String()
		}
		if !testkit.Await(func() bool { return status() == args[2] }) {
			ts.Fatalf("%s is %s", id, status())
		}
	case "timeline":
		for events := temporal.GetWorkflowHistory(ctx, id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); events.HasNext(); {
			must(fmt.Fprint(ts.Stdout(), timelineRow(must(events.Next()))))
		}
	default:
		ts.Fatalf("there is no action %q", args[1])
	}
}

// lengthen sends signals that the workflow ignores, several at a time so that they share workflow tasks.
func lengthen(ctx context.Context, temporal sdk.Client, id string) {
	const senders, each = 4, 25
	current := func() string {
		return must(temporal.DescribeWorkflowExecution(ctx, id, "")).GetWorkflowExecutionInfo().GetExecution().GetRunId()
	}
	first := current()
	testkit.Await(func() bool {
		var all sync.WaitGroup
		for range senders {
			all.Go(func() {
				for range each {
					_ = temporal.SignalWorkflow(ctx, id, first, "filler", nil) // it fails once that history has ended
				}
			})
		}
		all.Wait()
		return current() != first
	})
}

// timelineRow is empty for an event that has no row of its own.
func timelineRow(event *history.HistoryEvent) string {
	name := event.GetActivityTaskScheduledEventAttributes().GetActivityType().GetName() +
		event.GetStartChildWorkflowExecutionInitiatedEventAttributes().GetWorkflowType().GetName() +
		event.GetMarkerRecordedEventAttributes().GetMarkerName() +
		event.GetWorkflowExecutionSignaledEventAttributes().GetSignalName() +
		event.GetSignalExternalWorkflowExecutionInitiatedEventAttributes().GetSignalName()
	if details := event.GetMarkerRecordedEventAttributes().GetDetails()["data"].GetPayloads(); len(details) > 0 {
		name += " " + gjson.GetBytes(details[0].GetData(), "ActivityType").Str
	}
	if name == "" {
		return ""
	}
	return fmt.Sprintln(name, strings.Trim(string(event.GetUserMetadata().GetSummary().GetData()), `"`))
}
