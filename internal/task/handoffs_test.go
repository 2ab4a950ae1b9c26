package task

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/handoff"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func runWithOwnPlan(id, runType, stage string, sent handoff.Record) *record.Record {
	sent.Stages = []string{stage}
	return &record.Record{
		ID: id, Type: runType, State: run.Done, Base: "base of " + id, Commit: "commit of " + id, Handoff: &sent,
		Plan:   &build.PlanRecord{Approval: &build.Approval{Run: id}},
		Stages: []build.StageRecord{{Node: build.Node{ID: stage, State: build.StageVerified, Run: id}}},
	}
}

func TestARevisionThatPushesHeldWorkHandsItsStagesOff(t *testing.T) {
	held := runWithOwnPlan("ship", run.TypeShip, "one", handoff.Record{State: handoff.State{Held: true}})
	held.Gate = run.GateFailed
	held.Verification = &build.Verification{Verdict: build.Accepted, Commit: held.Commit}
	require.Empty(t, new(Task).Ledger(History{held})[0].Handoff)
	require.Empty(t, History{held}.Rejections(""), "the base has failed it, and no verifier")

	synced := runWithOwnPlan("sync", run.TypeRevise, "sync-1", handoff.Record{
		State: handoff.State{Pushed: true, URL: "url"}, Revision: &handoff.Revision{Origin: "ship"},
	})
	history := History{held, synced}
	require.Equal(t, "ship", history.Approval().Run)
	ledger := new(Task).Ledger(history)
	require.Len(t, ledger, 1)
	require.Equal(t, []string{"one", "ship", "url"}, []string{ledger[0].ID, ledger[0].Handoff, ledger[0].PR})
	require.Equal(t, &Revised{Run: "sync", Base: "base of sync", Commit: "commit of sync"}, ledger[0].Revised)

	pushed, stillHeld := history.Sent()
	require.Same(t, synced, pushed)
	require.Nil(t, stillHeld)
}
