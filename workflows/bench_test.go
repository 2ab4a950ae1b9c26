package workflows

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/testsuite"
	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

// bench runs a workflow on a clock that skips ahead, for what the scripts cannot wait out.
// Its activities do nothing but answer as they are told to.
type bench struct {
	*testsuite.TestWorkflowEnvironment
	outcome func(agent.Call) run.Outcome
	reply   func(agent.Call) agent.Reply

	mu    sync.Mutex
	final *state.Progress
}

// handle is an activity of either sort.
type handle[Argument, Result any] interface {
	activities.Activity[Argument, Result] | activities.Local[Argument, Result]
}

// ignore stubs activities that do nothing, and whose result is the zero value.
func ignore(b *bench, handles ...interface{ Name() string }) {
	for _, h := range handles {
		nothing := func(context.Context, json.RawMessage) (struct{}, error) { return struct{}{}, nil }
		b.RegisterActivityWithOptions(nothing, activity.RegisterOptions{Name: h.Name(), DisableAlreadyRegisteredCheck: true})
	}
}

func stub[Argument, Result any, H handle[Argument, Result]](b *bench, name H, do func(Argument) Result) {
	b.RegisterActivityWithOptions(func(_ context.Context, argument Argument) (Result, error) {
		b.mu.Lock()
		defer b.mu.Unlock()
		return do(argument), nil
	}, activity.RegisterOptions{Name: string(name), DisableAlreadyRegisteredCheck: true})
}

func newBench() *bench {
	var suite testsuite.WorkflowTestSuite
	suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
	b := &bench{
		TestWorkflowEnvironment: suite.NewTestWorkflowEnvironment(),
		outcome:                 func(agent.Call) run.Outcome { return run.Outcome{} },
		reply:                   func(agent.Call) agent.Reply { return agent.Reply{} },
	}
	b.SetTestTimeout(time.Minute)
	for name, entry := range entryPoints {
		b.RegisterWorkflowWithOptions(entry, workflow.RegisterOptions{Name: name})
	}
	stub(b, activities.WriteCallInput, func(activities.CallInputRequest) run.Ref { return run.Ref{} })
	stub(b, activities.WriteDocket, func(activities.CallInputRequest) run.Ref { return run.Ref{} })
	b.onPublish(func(activities.State) {})
	b.ignoreCheckpoints()
	ignore(b, activities.Intake, activities.Stop, activities.Release)
	stub(b, activities.CheckFolder, func(activities.SpecRef) activities.None { return activities.None{} })
	stub(b, activities.Dispatch, func(agent.Call) bool { return true })
	stub(b, activities.Call, func(agent.Call) agent.Dispatched { return agent.Dispatched{Launched: true} })
	stub(b, activities.CheckWrites, func(agent.Call) bool { return false })
	stub(b, activities.Await, func(call agent.Call) agent.Ending { return agent.Ending{Outcome: b.outcome(call)} })
	stub(b, activities.Collect, func(call agent.Call) agent.Reply { return b.reply(call) })
	stub(b, activities.Identify, func(activities.State) activities.Identified { return activities.Identified{} })
	stub(b, activities.Report, func(s activities.State) struct{} { b.final = s.Progress; return struct{}{} })
	return b
}

func (b *bench) onPublish(do func(activities.State)) {
	for _, name := range activities.Publishers() {
		stub(b, name, func(s activities.State) activities.None { do(s); return activities.None{} })
	}
}

func (b *bench) ignoreCheckpoints() {
	nothing := func(activities.Milestone) activities.None { return activities.None{} }
	stub(b, activities.WriteCheckpoint, nothing)
	for _, at := range run.CheckpointPhases {
		stub(b, activities.WriteCheckpointAt(at), nothing)
	}
}

func input(policy run.Policy) Input {
	policy.Rounds, policy.Attempts, policy.Backoff = 2, 3, 2*time.Second
	return Input{Run: "r", Policy: policy, Seats: run.Seats{{Name: "a", Role: run.Worker}, {Name: "b", Role: run.Worker}, {Name: "a", Role: run.Lead}}}
}

// pauses lists the time between one seat's calls.
func (b *bench) pauses(seat string) (pauses []time.Duration) {
	var last time.Time
	for _, attempt := range b.final.Attempts {
		if attempt.Key.Worker != seat {
			continue
		}
		if !last.IsZero() {
			pauses = append(pauses, attempt.StartedAt.Sub(last).Round(time.Second))
		}
		last = attempt.EndedAt
	}
	return pauses
}

var entryPoints = map[string]func(workflow.Context, Input) (Status, error){
	run.WorkflowDeliberate: Deliberate, run.WorkflowPlan: Plan, run.WorkflowImplement: Implement,
	run.WorkflowStage: Stage, run.WorkflowVerify: Verify, run.WorkflowCheck: Check,
	run.WorkflowHandoff: Handoff, run.WorkflowShip: Ship, run.WorkflowSupervise: Supervise, run.WorkflowRevise: Revise,
}

// signalAfter sends a signal once that much time has passed on the test clock.
func (b *bench) signalAfter(delay time.Duration, signal run.Signal, payload control.Payload) {
	b.RegisterDelayedCallback(func() { b.SignalWorkflow(string(signal), payload) }, delay)
}

// statusAfter returns a status that is filled in at that time.
func (b *bench) statusAfter(t *testing.T, delay time.Duration) *Status {
	t.Helper()
	var status Status
	b.RegisterDelayedCallback(func() {
		answer, err := b.QueryWorkflow(run.QueryStatus)
		require.NoError(t, err)
		require.NoError(t, answer.Get(&status))
	}, delay)
	return &status
}
