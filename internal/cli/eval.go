package cli

import (
	"context"
	"fmt"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/analysis/eval"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

func newEvalCommand(a *app) *cobra.Command {
	var lenses []string
	cmd := &cobra.Command{
		Use:   "eval SET",
		Short: "Measure a roster on labelled changes: each worker alone, and all together",
		Long: "Review each change of a labelled set, and print precision, recall and cost. Every review is paid for.\n" +
			"SET has one JSON object a line:\n\n" +
			`  {"id": "pager", "repo": "../shop", "base": "a1b2c3", "head": "d4e5f6",` + "\n" +
			`   "issues": [{"path": "page.go", "line": 31, "text": "the last page is dropped"}]}`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.eval(cmd.Context(), cmd, args[0], lenses) },
	}
	addSettingFlags(cmd)
	cmd.Flags().StringSliceVar(&lenses, "lens", nil, "give the next worker the focus `LENS`, or write SEAT=LENS")
	return a.jsonFlag(cmd)
}

func (a *app) eval(ctx context.Context, cmd *cobra.Command, file string, lenses []string) error {
	content, err := a.readText(ctx, file, config.FileLimit)
	if err != nil {
		return err
	}
	cases, err := eval.Parse(file, content)
	if err != nil {
		return err
	}
	// One roster for the whole set: that of the folder in which the command runs.
	asked := intake.Request{Type: run.TypeReview, Lenses: lenses, Isolated: true}
	settings, err := a.Configure(workspace.Open(a.Here(ctx)), asked, commandLine(cmd, nil))
	if err != nil {
		return err
	}
	settings.Config.ReportWriter = config.Off // a summary is not scored
	settings.Command = func(store.Folder, *frozen.Spec) string { return shellquote.Join("synod", "eval", file) }
	requests, err := eval.Requests(ctx, cases, settings)
	if err != nil {
		return err
	}
	var tally eval.Tally
	for i, request := range requests {
		final, err := a.review(ctx, request)
		if err != nil {
			return fmt.Errorf("case %s: %w", cases[i].ID, err)
		}
		a.Say("%d/%d %s, run %s: %s", i+1, len(cases), cases[i].ID, final.ID, report.Headline(final))
		tally.Add(cases[i], final)
	}
	if err := a.printTally(tally); err != nil || tally.Complete() {
		return err
	}
	a.Say("Some seats gave no answer; what they would have found counts as missed.")
	return ExitIncomplete
}

func (a *app) review(ctx context.Context, request intake.Request) (*record.Record, error) {
	r, err := a.Start(ctx, request)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	final, err := r.AwaitClose(ctx)
	if ctx.Err() != nil {
		_, _ = r.Cancel(context.WithoutCancel(ctx))
	}
	return final, err
}

func (a *app) printTally(tally eval.Tally) error {
	if a.json {
		return printJSON(a, tally)
	}
	percent := func(share *float64) string {
		if share == nil {
			return "–"
		}
		return fmt.Sprintf("%.1f%%", 100**share)
	}
	rows := [][]string{{"WHO", "FINDINGS", "RIGHT", "PRECISION", "RECALL", "CALLS", "TOKENS", "COST"}}
	for _, s := range tally.Scores {
		rows = append(rows, []string{
			s.Name, fmt.Sprint(s.Findings), fmt.Sprintf("%d of %d", s.Right, s.Issues), percent(s.Precision), percent(s.Recall),
			fmt.Sprint(s.Calls), report.Tokens(s.Spending), report.Cost(s.Spending),
		})
	}
	return a.printTable(rows)
}
