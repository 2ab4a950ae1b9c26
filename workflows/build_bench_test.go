package workflows

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/synod/synod/activities"
	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/state"
)

const (
	criterion = "c1"
	checkName = "test"
)

// buildBench is a bench for the workflows that build. Seat a executes, and b verifies or audits.
// Unless a test says otherwise, each attempt makes a new commit, its check passes and its verifier is satisfied.
type buildBench struct {
	*bench
	in Input
	// stages are those of the plan that gets approved.
	stages []build.Node
	// checks are the ids of the checks that a commit is held to.
	checks   []string
	changes  func(activities.CommitRequest) bool
	passes   func(activities.CheckRequest) bool
	verdict  func(agent.Call) build.Review
	saysDone func(agent.Call) bool
	// base is how a handoff finds the base. By default that has not moved.
	base func() activities.TriedBase

	// calls lists the agents' calls by kind, and pushes the time of each push.
	calls   map[run.Kind][]agent.Call
	commits int
	pushes  []time.Duration
}

func satisfied(agent.Call) build.Review { return build.Review{Satisfied: []string{criterion}} }
func objecting(agent.Call) build.Review { return build.Review{Failed: []string{criterion}} }

func newBuildBench(runType string) *buildBench {
	b := &buildBench{
		bench: newBench(), in: input(run.Policy{Tries: 3, Parallel: 2, MaxTurns: 5, IdleTurns: 2}),
		stages: []build.Node{{ID: "s", State: build.StagePending}}, checks: []string{checkName},
		changes:  func(activities.CommitRequest) bool { return true },
		passes:   func(activities.CheckRequest) bool { return true },
		saysDone: func(agent.Call) bool { return true },
		verdict:  satisfied,
		calls:    map[run.Kind][]agent.Call{},
	}
	b.in.Type = runType
	b.in.Seats = append(b.in.Seats, run.Seat{Name: "a", Role: run.Executor})
	b.in.Progress = state.New(state.StartPoint{Base: "base"})
	b.SetStartWorkflowOptions(client.StartWorkflowOptions{ID: b.in.Run})
	b.reply = b.answer
	b.stubBuilding()
	b.stubHandoff()
	return b
}

func (b *buildBench) answer(call agent.Call) agent.Reply {
	b.calls[call.Key.Kind] = append(b.calls[call.Key.Kind], call)
	switch call.Key.Kind {
	case run.KindVerify:
		review := b.verdict(call)
		review.Call = call.Key
		return agent.Reply{Review: review}
	case run.KindExecute:
		return agent.Reply{Done: b.saysDone(call)}
	case run.KindPlan:
		return agent.Reply{Draft: run.Ref{Path: "plan"}}
	default:
		return agent.Reply{}
	}
}

func (b *buildBench) stubBuilding() {
	ignore(b.bench, activities.Branch, activities.Propose)
	stub(b.bench, activities.Setup, func(activities.Step) control.Obstacle { return control.Obstacle{} })
	stub(b.bench, activities.ApprovePlan, func(activities.ApprovalRequest) *build.Approval {
		return &build.Approval{Base: "base", Plan: run.Ref{Path: "plan"}, Graph: b.stages}
	})
	stub(b.bench, activities.ListChecks, func(r activities.CheckListRequest) activities.CheckList {
		return activities.CheckList{Checks: b.checks, Criteria: []string{criterion}, Tree: "tree of " + r.Commit}
	})
	stub(b.bench, activities.Check, func(r activities.CheckRequest) build.CheckResult {
		passed := b.passes(r)
		return build.CheckResult{Check: b.checks[r.Index], Passed: passed, Flaky: passed && r.Again}
	})
	stub(b.bench, activities.SeparateTests, func(activities.TestsRequest) activities.TestsProgress {
		return activities.TestsProgress{ProofResult: build.ProofResult{Status: build.NoTests}}
	})
	stub(b.bench, activities.Commit, func(r activities.CommitRequest) activities.Committed {
		if !b.changes(r) {
			return activities.Committed{}
		}
		b.commits++
		commit := fmt.Sprint("commit ", b.commits)
		return activities.Committed{Commit: commit, Tree: "tree of " + commit}
	})
	stub(b.bench, activities.Merge, func(activities.MergeRequest) activities.Committed {
		return activities.Committed{Commit: "merge"}
	})
	stub(b.bench, activities.RecordTurn, func(activities.JournalEntry) activities.JournalSummary {
		return activities.JournalSummary{}
	})
}

func (b *buildBench) stubHandoff() {
	began := b.Now()
	ignore(b.bench, activities.Describe)
	stub(b.bench, activities.TryMerge, func(step activities.Step) activities.TriedMerge {
		return activities.TriedMerge{Base: step.Base, Commit: step.Commit}
	})
	b.base = func() activities.TriedBase { return activities.TriedBase{} }
	stub(b.bench, activities.TryBase, func(activities.BaseRequest) activities.TriedBase { return b.base() })
	stub(b.bench, activities.Push, func(activities.BranchRequest) activities.None {
		b.pushes = append(b.pushes, b.Now().Sub(began).Round(time.Hour))
		return activities.None{}
	})
	stub(b.bench, activities.OpenPull, func(activities.Target) activities.Opened { return activities.Opened{URL: "url"} })
}

// run carries a workflow out to an end that is no failure.
func (b *buildBench) run(t *testing.T, name string) Status {
	t.Helper()
	b.ExecuteWorkflow(name, b.in)
	var status Status
	require.NoError(t, b.GetWorkflowResult(&status))
	return status
}
