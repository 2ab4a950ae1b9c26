package workflows

import (
	"fmt"

	"go.temporal.io/sdk/workflow"

	"github.com/synod/synod/activities"
)

// analyse first runs the checks that print SARIF, since their results go into the prompts.
func (d deliberation) analyse(ctx workflow.Context) error {
	if len(d.in.Policy.Linters) > 0 && hasOlderChange(ctx, "sarif-checks") {
		d.lint(ctx)
	}
	return d.analyser.analyse(ctx)
}

// lint fails nothing: the review goes on without a check that cannot be run.
func (d deliberation) lint(ctx workflow.Context) {
	for i, name := range d.in.Policy.Linters {
		try := 0
		note, err := retryIfLost(func() (string, error) {
			try++
			return d.runLinter(ctx, i, fmt.Sprintf("lint.%d.%d", i+1, try))
		})
		if d.halted != nil {
			return
		}
		if err != nil {
			note = fmt.Sprintf("The agents are given nothing from the check %s, which could not be run: %s.", name, cause(err))
		}
		d.AddNote("%s", note)
		d.changed()
	}
}

// runLinter restores the checkout first, so that no check sees what another has left.
func (d deliberation) runLinter(ctx workflow.Context, index int, step string) (note string, err error) {
	if !d.mayStart(ctx) {
		return "", nil
	}
	name := d.in.Policy.Linters[index]
	if !d.setUpForReading(ctx, "", step) {
		bare := activities.Step{Run: d.in.Run, Name: "restore." + step, Bare: true}
		_, err = execute(ctx, activities.Setup, "for check "+name, bare)
	}
	if err != nil {
		return "", err
	}
	request := activities.LintRequest{Step: activities.Step{Run: d.in.Run, Name: step}, Index: index}
	return execute(ctx, activities.Lint, "check "+name, request)
}
