package task

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

// shipped is a run that has approved its own plan, and has left its stage "s" in that state.
func shipped(id string, state build.StageState) *record.Record {
	return &record.Record{
		ID: id, Type: run.TypeShip, State: run.Done, Plan: &build.PlanRecord{Approval: &build.Approval{Run: id}},
		Stages: []build.StageRecord{{Node: build.Node{ID: "s", State: state, Run: id}, Commit: "commit of " + id}},
	}
}

func TestAStageIsBuiltUntilSomethingSpeaksAgainstIt(t *testing.T) {
	first := shipped("1", build.StageVerified)
	judged := func(criterion string) *record.Record {
		failed := build.Criterion{Ruling: run.Ruling{Rule: run.Rule{ID: criterion}, Status: run.RuleFailed}}
		return &record.Record{ID: "2", Plan: first.Plan, Verification: &build.Verification{}, Criteria: []build.Criterion{failed}}
	}
	for name, test := range map[string]struct {
		task    Task
		history History
		built   int
	}{
		"it is verified":                   {Task{}, History{first}, 1},
		"a later plan never began it":      {Task{}, History{first, shipped("2", build.StagePending)}, 1},
		"a later plan has failed on it":    {Task{}, History{first, shipped("2", build.StageFailed)}, 0},
		"reconcile has found it changed":   {Task{Corrections: []Correction{{Stage: "s", Run: "1", Changed: true}}}, History{first}, 0},
		"the result failed its criterion":  {Task{}, History{first, judged("s.1")}, 0},
		"the result failed something else": {Task{}, History{first, judged("brief")}, 1},
	} {
		require.Len(t, test.task.Built(test.history), test.built, name)
	}
}

func TestARepeatedRejectionCountsOnceAndAsTheLatest(t *testing.T) {
	declined := func(id, reason string) run.Declined {
		return run.Declined{Run: id, What: run.ProposedPlan, Reason: reason}
	}
	history := History{
		{Declined: []run.Declined{declined("1", "too large"), declined("1", "no ORM")}},
		{Declined: []run.Declined{declined("2", "too large")}},
	}
	require.Equal(t, []run.Declined{declined("1", "no ORM"), declined("2", "too large")}, history.Declined())
}
