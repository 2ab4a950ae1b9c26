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

// ShipRequest asks for a feature in a sample Go project. Its checks are that project's real tests.
func ShipRequest(ctx context.Context, home store.Home, shell proc.Environment) (intake.Request, error) {
	if _, found := shell.LookPath("go"); !found {
		return intake.Request{}, fault.Usage("this demo runs the sample's Go tests, and go is not on the PATH").
			Next("install Go, or see `synod demo`")
	}
	request, err := scriptedRequest(ctx, home, shell, []revision{{"main", "shop", "Keep orders"}})
	request.Type = run.TypeShip
	request.At = "main"
	request.Checks = []string{"go test ./..."}
	request.Brief = "Print invoices with a bulk discount and tax"
	request.Command = func(store.Folder, *frozen.Spec) string { return "synod demo ship" }
	return request, err
}

// draft plans two independent stages, and a third that needs both. Until it is revised, it lacks one dependency.
func draft(revised bool) build.Option {
	stage := func(id, title, criterion string, after ...string) build.Stage {
		return build.Stage{
			ID:        id,
			Title:     title,
			Paths:     []string{id + ".go", id + "_test.go"},
			Criteria:  []string{criterion},
			DependsOn: after,
		}
	}
	invoice := stage("invoice", "Print an invoice", "The tax is charged on the discounted sum.", "discount")
	if revised {
		invoice.DependsOn = append(invoice.DependsOn, "tax")
	}
	return build.Option{
		ID:        "small-functions",
		Title:     "One pure function for each rule",
		Tradeoffs: "Easy to test; the rates are fixed in the code.",
		Stages: []build.Stage{
			stage("discount", "Give a bulk discount", "From 100.00 up, a tenth is taken off."),
			stage("tax", "Work out the tax", "The tax is rounded to the nearest cent."),
			invoice,
		},
	}
}

type assessment struct {
	ID     string         `json:"id"`
	Status run.RuleStatus `json:"status"`
	Reason string         `json:"reason"`
}

func (answer *reply) build(key run.CallKey, input *agent.BuildInput) error {
	if input.Objective != "" {
		return answer.supervised(key, input)
	}
	switch key.Kind {
	case run.KindPlan:
		answer.Summary = "The discount and the tax are built side by side, and the invoice on both."
		answer.Options = []build.Option{draft(key.Attempt > 1)}
	case run.KindAttack:
		if key.Worker == second && key.Attempt == 1 {
			const title = "The invoice needs the tax, and does not depend on that stage"
			answer.Findings = []finding{{Title: title, Severity: run.High}}
		}
	case run.KindExecute:
		answer.Done = true
		return write(input.Stage, key.Attempt == 1)
	default:
		for _, criterion := range input.Criteria {
			answer.Criteria = append(answer.Criteria, assessment{criterion.ID, run.RuleSatisfied, "A scripted verdict."})
		}
	}
	return nil
}

// write copies a stage's files from the sample. A careless attempt rounds the tax wrongly.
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
