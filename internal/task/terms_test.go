package task

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
)

func TestALaterRunReplacesNoCheck(t *testing.T) {
	planned := build.Check{Name: "test", Run: "go test", Paths: []string{"api"}}
	for name, test := range map[string]struct{ later, want []build.Check }{
		"it is gone from the config": {nil, []build.Check{planned}},
		"it is the same":             {[]build.Check{planned}, []build.Check{planned}},
		"its command has changed":    {[]build.Check{{Name: "test", Run: "true"}}, []build.Check{planned, {Run: "true"}}},
		"its paths have changed": {
			[]build.Check{{Name: "test", Run: "go test", Paths: []string{"web"}, Timeout: 5}},
			[]build.Check{{Name: "test", Run: "go test", Paths: []string{"api", "web"}, Timeout: 5}},
		},
		"the user asks for it everywhere": {[]build.Check{{Run: "go test"}}, []build.Check{{Name: "test", Run: "go test"}}},
		"another is added":                {[]build.Check{{Run: "lint"}}, []build.Check{planned, {Run: "lint"}}},
	} {
		terms := Terms{Checks: []build.Check{planned}}
		for range 2 {
			terms.AddChecks(test.later)
			require.Equal(t, test.want, terms.Checks, name)
		}
	}
}

func TestARewordedRuleCountsInBothForms(t *testing.T) {
	var terms Terms
	terms.AddRules(&run.RuleFile{Rules: []run.Rule{{ID: "sql", Text: "Never."}, {ID: "gone", Text: "Always."}}})
	terms.AddRules(nil)
	terms.AddRules(&run.RuleFile{Rules: []run.Rule{{ID: "sql", Text: "Seldom."}, {ID: "renamed", Text: "Always."}}})
	reworded := run.Rule{ID: "sql-" + run.ShortDigest("Seldom."), Text: "Seldom."}
	require.Equal(t, []run.Rule{{ID: "sql", Text: "Never."}, {ID: "gone", Text: "Always."}, reworded}, terms.Rules.Rules)
}

func TestACriterionKeepsItsIDAndItsStage(t *testing.T) {
	var terms Terms
	fast, small := terms.AddCriterion("Fast.", "api"), terms.AddCriterion("Small.", "")
	require.Equal(t, []string{"c1", "c2"}, []string{fast.ID, small.ID})
	require.Equal(t, small, terms.AddCriterion("Small.", "api"))
	require.Equal(t, []run.Rule{fast, small}, terms.CriteriaFor(nil))
	require.Equal(t, []run.Rule{fast}, terms.CriteriaFor([]string{"api"}))
	require.Empty(t, terms.CriteriaFor([]string{"web"}))
}

func dollars(limit, spent float64) control.Budget {
	return control.Budget{Limit: run.Amount{USD: limit}, Spent: run.Amount{USD: spent}}
}

func TestTheBudgetCoversAllRunsOfAPlan(t *testing.T) {
	for name, test := range map[string]struct {
		// runs holds, for each, the budget that it took over and the one that it left.
		runs [][2]control.Budget
		want control.Budget
	}{
		"one after another": {
			[][2]control.Budget{{dollars(9, 1), dollars(9, 3)}, {dollars(9, 3), dollars(9, 4)}}, dollars(9, 4),
		},
		"side by side": {
			[][2]control.Budget{{dollars(9, 1), dollars(9, 3)}, {dollars(9, 1), dollars(9, 4)}}, dollars(9, 6),
		},
		"one raises it": {
			[][2]control.Budget{{dollars(9, 1), dollars(20, 10)}, {dollars(9, 1), dollars(9, 2)}}, dollars(20, 11),
		},
		"one has its own":                   {[][2]control.Budget{{{}, dollars(5, 2)}}, dollars(5, 2)},
		"an earlier release has dropped it": {[][2]control.Budget{{{}, {}}}, dollars(9, 1)},
	} {
		terms := Terms{Budget: dollars(9, 1)}
		for _, r := range test.runs {
			terms.charge(r[0], r[1])
		}
		require.Equal(t, test.want, terms.Budget, name)
	}
}

func TestTermsComeFromTheRunsOfTheLatestPlan(t *testing.T) {
	tasks := Store{Home: store.At(t.TempDir())}
	var history History
	var approval *build.Approval
	add := func(taskType, brief, check string) {
		folder, err := tasks.Home.NewRun(false)
		require.NoError(t, err)
		spec := frozen.Spec{Format: run.Format, Brief: brief, Build: &frozen.BuildSpec{Checks: []build.Check{{Run: check}}}}
		require.NoError(t, store.WriteJSON(folder.Path(store.SpecFile), spec))
		rec := &record.Record{ID: folder.ID, Type: taskType}
		if taskType == run.TypeShip {
			approval = &build.Approval{Run: folder.ID}
		}
		if taskType != run.TypeSupervise {
			rec.Plan = &build.PlanRecord{Approval: approval}
		}
		history = append(history, rec)
	}
	add(run.TypeShip, "An old plan.", "old")
	add(run.TypeShip, "The plan.", "first")
	add(run.TypeSupervise, "Something else.", "other")
	add(run.TypeImplementation, "And more.", "second")
	add(run.TypeVerification, "The plan.", "first")
	terms, err := tasks.Terms(history)
	require.NoError(t, err)
	require.Equal(t, "The plan.\n\nAnd more.", terms.Brief)
	require.Equal(t, []build.Check{{Run: "first"}, {Run: "second"}}, terms.Checks)
}
