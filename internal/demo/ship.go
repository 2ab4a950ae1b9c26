package demo

import (
	"context"
	"os"
	"path"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
)

// ShipRequest asks for a feature in the sample repository. Its checks are the sample's real Go tests.
func ShipRequest(ctx context.Context, home store.Home, shell proc.Environment) (intake.Request, error) {
	if _, found := shell.LookPath("go"); !found {
		return intake.Request{}, fault.Usage("this demo runs the sample's Go tests, and go is not on the PATH").Next("install Go, or see `synod demo`")
	}
	request, err := Request(ctx, home, shell)
	request.Type, request.Base, request.At, request.Checks = run.TypeShip, "", "main", []string{"go test ./..."}
	request.Brief = "Print invoices with a bulk discount and tax"
	request.Command = func(store.Folder, *frozen.Spec) string { return "synod demo ship" }
	return request, err
}

// The script plans a diamond. Its first draft lacks a dependency, and its first attempt at the tax rounds wrongly.
func draft(revised bool) build.Option {
	stage := func(id, title, criterion string, after ...string) build.Stage {
		return build.Stage{ID: id, Title: title, Paths: []string{id + ".go", id + "_test.go"}, Criteria: []string{criterion}, DependsOn: after}
	}
	invoice := stage("invoice", "Print an invoice", "The tax is charged on the discounted sum.", "discount")
	if revised {
		invoice.DependsOn = append(invoice.DependsOn, "tax")
	}
	return build.Option{ID: "small-functions", Title: "One pure function for each rule", Tradeoffs: "Easy to test; the rates are fixed in the code.", Stages: []build.Stage{
		stage("discount", "Give a bulk discount", "From 100.00 up, a tenth is taken off."),
		stage("tax", "Work out the tax", "The tax is rounded to the nearest cent."),
		invoice,
	}}
}

type assessment struct {
	ID     string         `json:"id"`
	Status run.RuleStatus `json:"status"`
	Reason string         `json:"reason"`
}

func (answer *reply) build(key run.CallKey, order *agent.BuildInput) error {
	if order.Objective != "" {
		return answer.supervised(key, order)
	}
	switch key.Kind {
	case run.KindPlan:
		answer.Summary, answer.Options = "The discount and the tax are built side by side, and the invoice on both.", []build.Option{draft(key.Attempt > 1)}
	case run.KindAttack:
		if key.Worker == second && key.Attempt == 1 {
			answer.Findings = []finding{{Title: "The invoice needs the tax, and does not depend on that stage", Severity: run.High}}
		}
	case run.KindExecute:
		answer.Done = true
		return write(order.Stage, key.Attempt == 1)
	default:
		for _, criterion := range order.Criteria {
			answer.Criteria = append(answer.Criteria, assessment{criterion.ID, run.RuleSatisfied, "A scripted verdict."})
		}
	}
	return nil
}

func write(stage *build.Stage, careless bool) error {
	for _, name := range stage.Paths {
		data, err := sample.ReadFile(path.Join("sample/ship", name+".txt"))
		if err != nil {
			return err
		}
		if careless {
			data = []byte(strings.Replace(string(data), "(cents*19 + 50) / 100", "cents * 19 / 100", 1))
		}
		if err := os.WriteFile(name, data, store.FileMode); err != nil {
			return err
		}
	}
	return nil
}
