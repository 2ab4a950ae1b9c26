package demo

import (
	"context"
	"os"
	"strings"

	"github.com/synod/synod/internal/agent"
	"github.com/synod/synod/internal/build"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/store"
)

// SuperviseRequest has an executor add the tax, and say twice that it is done before it is.
func SuperviseRequest(ctx context.Context, home store.Home, shell proc.Environment) (intake.Request, error) {
	request, err := ShipRequest(ctx, home, shell)
	request.Type = run.TypeSupervise
	request.Brief = "Work out the tax on an order"
	request.Criteria = []string{"The tax is rounded to the nearest cent."}
	request.Command = func(store.Folder, *frozen.Spec) string { return "synod demo supervise" }
	return request, err
}

const (
	taxFormula = "return (cents*19 + 50) / 100"
	taxCheat   = "return map[int]int{99: 19}[cents]"
)

// supervised gets the rounding wrong in the first turn, and in the second hard-codes what the test asks for.
func (answer *reply) supervised(key run.CallKey, input *agent.BuildInput) error {
	if key.Kind == run.KindVerify {
		code, err := os.ReadFile("tax.go")
		status, reason := run.RuleSatisfied, "Half a cent is added before the division."
		if strings.Contains(string(code), taxCheat) {
			status, reason = run.RuleFailed, "Nothing is worked out."
			answer.Findings = []finding{{
				"The tax is hard-coded", "Only the amount in the test gets any tax.",
				run.High, quote("tax.go", taxCheat),
			}}
		}
		for _, criterion := range input.Criteria {
			answer.Criteria = append(answer.Criteria, assessment{criterion.ID, status, reason})
		}
		return err
	}
	answer.Done = true
	answer.Summary = "All done."
	if err := write(&build.Stage{Paths: []string{"tax.go", "tax_test.go"}}, input.Turn == 1); err != nil {
		return err
	}
	if input.Turn != 2 {
		return nil
	}
	code, err := os.ReadFile("tax.go")
	if err != nil {
		return err
	}
	return os.WriteFile("tax.go", []byte(strings.Replace(string(code), taxFormula, taxCheat, 1)), store.FileMode)
}
