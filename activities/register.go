package activities

import (
	"context"

	"go.temporal.io/sdk/activity"

	"github.com/synod/synod/internal/run"
)

// Registry is a worker, or a test's substitute for one.
type Registry interface {
	RegisterActivityWithOptions(activity any, options activity.RegisterOptions)
}

// Register adds every activity under its name.
func (a *Activities) Register(r Registry) {
	register(r, Claim, withHeartbeat(a, a.Claim))
	register(r, Intake, onHost(a, void(a.Intake)))
	register(r, Checkpoint, withHeartbeat(a, void(a.Checkpoint)))
	register(r, Call, onHost(a, a.Call))
	register(r, Dispatch, onHost(a, a.Dispatch))
	register(r, Withdraw, withHeartbeat(a, a.Withdraw))
	register(r, Await, onHost(a, a.Await))
	register(r, CheckWrites, onHost(a, a.CheckWrites))
	register(r, Collect, onHost(a, a.Collect))
	register(r, Lint, onHost(a, a.Lint))
	register(r, Reproduce, onHost(a, a.Reproduce))
	register(r, SplitProof, onHost(a, a.SplitProof))
	register(r, TryProof, onHost(a, a.TryProof))
	register(r, Stop, withHeartbeat(a, void(a.Stop)))
	register(r, Release, withHeartbeat(a, a.Release))
	register(r, Setup, onHost(a, a.Setup))
	register(r, ListChecks, onHost(a, a.ListChecks))
	register(r, Check, onHost(a, a.Check))
	register(r, FreezeTests, onHost(a, a.FreezeTests))
	register(r, SeparateTests, onHost(a, a.SeparateTests))
	register(r, TryTests, onHost(a, a.TryTests))
	register(r, Commit, onHost(a, a.Commit))
	register(r, Merge, onHost(a, a.Merge))
	register(r, KeepCommit, onHost(a, a.KeepCommit))
	register(r, TakeAwaited, withHeartbeat(a, a.TakeAwaited))
	register(r, Branch, onHost(a, void(a.Branch)))
	register(r, IdentifyOnHost, onHost(a, a.IdentifyOnHost))
	register(r, RecordTurnOnHost, onHost(a, a.RecordTurnOnHost))
	register(r, Propose, withHeartbeat(a, a.Propose))
	register(r, ApprovePlan, withHeartbeat(a, a.ApprovePlan))
	register(r, TryMerge, withHeartbeat(a, a.TryMerge))
	register(r, Describe, withHeartbeat(a, void(a.Describe)))
	register(r, Push, withHeartbeat(a, void(a.Push)))
	register(r, OpenPull, withHeartbeat(a, a.OpenPull))
	register(r, PostReview, withHeartbeat(a, a.PostReview))
	a.registerRevision(r)
	a.registerAutoReview(r)
	a.registerFollow(r)

	registerLocal(r, WriteCallInput, local(a, a.WriteCallInput))
	registerLocal(r, WriteDocket, local(a, a.WriteCallInput))
	registerLocal(r, Group, local(a, a.Group))
	registerLocal(r, Identify, withMirror(a, a.Identify))
	registerLocal(r, StoreState, local(a, a.StoreState))
	registerLocal(r, Amend, local(a, a.Amend))
	registerLocal(r, RecordTurn, withMirror(a, a.RecordTurn))
	registerLocal(r, Archive, local(a, a.Archive))
	registerLocal(r, RetireHandoff, local(a, void(a.RetireHandoff)))
	registerLocal(r, ChildResult, local(a, a.ChildResult))
	registerLocal(r, EndChildren, local(a, void(a.EndChildren)))
	registerLocal(r, CheckFolder, local(a, void(a.Intake)))
	registerLocal(r, WriteCheckpoint, local(a, void(a.Checkpoint)))
	registerLocal(r, Report, local(a, void(a.Report)))
	for _, name := range Publishers() {
		registerLocal(r, name, local(a, void(a.Publish)))
	}
	for _, at := range run.CheckpointPhases {
		registerLocal(r, WriteCheckpointAt(at), local(a, void(a.Checkpoint)))
	}
}

type function[Argument, Result any] = func(context.Context, Argument) (Result, error)

func register[Argument, Result any](r Registry, handle Activity[Argument, Result], do function[Argument, Result]) {
	r.RegisterActivityWithOptions(bounded(handle.Name(), do), activity.RegisterOptions{Name: handle.Name()})
}

func registerLocal[Argument, Result any](r Registry, handle Local[Argument, Result], do function[Argument, Result]) {
	register(r, Activity[Argument, Result](handle), do)
}
