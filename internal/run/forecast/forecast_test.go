package forecast

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/state"
)

// specOf has two workers, of which a also leads and b also executes.
func specOf(runType string, start state.StartPoint) *frozen.Spec {
	return &frozen.Spec{
		ID: "r", Type: run.TaskType{Name: runType}, Build: &frozen.BuildSpec{Start: start},
		Policy: run.Policy{Rounds: 2, Attempts: 3, Tries: 3, MaxTurns: 10, Grouping: run.GroupByLead},
		Seats: run.Seats{
			{Name: "a", Role: run.Worker}, {Name: "b", Role: run.Worker},
			{Name: "a", Role: run.Lead}, {Name: "b", Role: run.Executor}, {Name: "a", Role: run.Auditor},
		},
	}
}

func TestForecast(t *testing.T) {
	drafted := state.StartPoint{Draft: run.Ref{Path: "plan.json"}}
	staged := state.StartPoint{Stages: []build.Node{
		{ID: "done", Run: "earlier", State: build.StageVerified},
		{ID: "ready", Run: "r", DependsOn: []string{"done"}, Commit: "c"},
		{ID: "later", Run: "r", DependsOn: []string{"ready"}},
	}}
	analyses := []string{"a.initial.0.1", "b.initial.0.1"}
	for _, test := range []struct {
		runType  string
		start    state.StartPoint
		most     int
		openings []string
	}{
		{runType: run.TypeReview, most: 7, openings: analyses},
		{runType: run.TypePlanning, most: 13, openings: analyses},
		{runType: run.TypePlanning, start: drafted, most: 6, openings: []string{"b.plan-verify.0.1"}},
		{runType: run.TypeImplementation, start: staged, most: 13, openings: []string{"b.execute.0.1.ready"}},
		{runType: run.TypeSupervise, most: 40, openings: []string{"b.execute.0.1"}},
		{runType: run.TypeVerification, most: 1},
	} {
		spec := specOf(test.runType, test.start)
		require.Equal(t, Calls{Most: test.most, Tries: 5}, MaxCalls(spec), test.runType)
		var keys []string
		for _, opening := range Openings(spec) {
			keys = append(keys, opening.Key.String())
		}
		require.Equal(t, test.openings, keys, test.runType)
	}
}

func TestAShipsCallsAsADryRunPrintsThem(t *testing.T) {
	data, err := json.Marshal(MaxCalls(specOf(run.TypeShip, state.StartPoint{})))
	require.NoError(t, err)
	require.JSONEq(t, `{"most": 14, "perStage": 6, "maxStages": 50, "triesEach": 5}`, string(data))
}

func TestASeatThatComesAfterAnotherHasNoOpeningCall(t *testing.T) {
	spec := specOf(run.TypeReview, state.StartPoint{})
	sideBySide := MaxCalls(spec)
	spec.Seats[1].After = "a"
	require.Len(t, Openings(spec), 1)
	require.Equal(t, sideBySide, MaxCalls(spec))
}

func TestATestWriterAddsTwoCallsToEachStageThatStartsFromNothing(t *testing.T) {
	start := state.StartPoint{
		Stages:  []build.Node{{ID: "new", Run: "r"}, {ID: "begun", Run: "r", Commit: "c"}, {ID: "excused", Run: "r"}},
		Waivers: []run.Waiver{{ID: build.AcceptanceCheck("excused")}},
	}
	spec := specOf(run.TypeImplementation, start)
	without := MaxCalls(spec)
	spec.Seats = append(spec.Seats, run.Seat{Name: "a", Role: run.TestWriter})
	require.Equal(t, without.Most+2, MaxCalls(spec).Most)
	var keys []string
	for _, opening := range Openings(spec) {
		keys = append(keys, opening.Key.String())
	}
	require.Equal(t, []string{"a.tests.0.1.new", "b.execute.0.1.begun", "b.execute.0.1.excused"}, keys)

	spec.Type.Name = run.TypeShip
	require.Equal(t, 8, MaxCalls(spec).PerStage)
}
