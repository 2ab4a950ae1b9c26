package intake

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/control"
	"github.com/synod/synod/internal/task"
)

func TestWhichChecksOfTheLastPlanARunIsHeldTo(t *testing.T) {
	configured := build.Check{Name: "test", Run: "go test"}
	typed := build.Check{Run: "lint"}
	given := build.Check{Run: "vet"}
	for name, test := range map[string]struct {
		runType   string
		own, want []build.Check
	}{
		"a run under the plan keeps all": {
			run.TypeImplementation, []build.Check{given}, []build.Check{configured, typed, given},
		},
		"a new plan keeps the user's": {run.TypeShip, nil, []build.Check{typed}},
		"unless they name others":     {run.TypePlanning, []build.Check{given}, []build.Check{given}},
	} {
		d := draftOf(Request{Type: test.runType})
		for _, check := range test.own {
			d.Checks = append(d.Checks, check.Run)
		}
		d.spec.Build.Checks = test.own
		d.terms.Checks = []build.Check{configured, typed}
		d.carryChecks()
		require.Equal(t, test.want, d.spec.Build.Checks, name)
		require.Len(t, d.spec.Notes, 1, name)
	}
}

func TestOnlyARunUnderThePlanKeepsItsBrief(t *testing.T) {
	approved := task.History{{ID: "r", Plan: &build.PlanRecord{Approval: &build.Approval{Run: "r"}}}}
	for runType, want := range map[string]string{
		run.TypeImplementation: "Planned.\n\nMore.",
		run.TypeVerification:   "Planned.\n\nMore.",
		run.TypeHandoff:        "Planned.\n\nMore.",
		run.TypeShip:           "More.",
		run.TypeFix:            "More.",
		run.TypeSupervise:      "More.",
	} {
		d := draftOf(Request{Type: runType, Brief: "More."})
		d.spec.Brief = d.Brief
		d.history = approved
		d.terms.Brief = "Planned."
		d.carryBrief()
		require.Equal(t, want, d.spec.Brief, runType)
	}
}

func TestABudgetOfTheRunsOwnCountsFromZero(t *testing.T) {
	d := draftOf(Request{Type: run.TypeImplementation, BuildRequest: BuildRequest{OwnBudget: OwnBudget{Tokens: true}}})
	d.spec.Policy.Budget = run.Amount{USD: 99, Tokens: 500}
	d.terms.Budget = control.Budget{Limit: run.Amount{USD: 10, Tokens: 100}, Spent: run.Amount{USD: 4, Tokens: 90}}
	d.carryBudget()
	require.Equal(t, run.Amount{USD: 10, Tokens: 500}, d.spec.Policy.Budget)
	require.Equal(t, control.Budget{Limit: run.Amount{USD: 10}, Spent: run.Amount{USD: 4}}, d.spec.Build.Budget)
}

func TestAWaiverIsCarriedOnlyWithWhatItWaives(t *testing.T) {
	d := draftOf(Request{Type: run.TypeShip})
	d.spec.Build.Criteria = []run.Rule{{ID: "c1"}}
	d.terms.Waivers = []run.Waiver{{ID: "c1"}, {ID: "c1", Stage: "api"}, {ID: "c2"}}
	d.carryWaivers()
	require.Equal(t, []run.Waiver{{ID: "c1"}}, d.spec.Build.Start.Waivers)
}
