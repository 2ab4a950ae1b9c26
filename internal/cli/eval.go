package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/analysis/eval"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/frozen"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

type evalOptions struct {
	// file holds the set. It is empty for the starter set.
	file            string
	starter, dryRun bool
	cases, lenses   []string
}

func newEvalCommand(a *app) *cobra.Command {
	var o evalOptions
	cmd := &cobra.Command{
		Use:   "eval [SET]",
		Short: "Measure a roster on labelled changes: what each seat finds, adds and costs",
		Long: "Review each change of a labelled set, and print precision, recall, cost and what each seat added.\n" +
			"Every review is paid for. --starter takes a built-in set of real regressions. SET has one JSON object a line:\n\n" +
			`  {"id": "pager", "repo": "../shop", "base": "a1b2c3", "head": "d4e5f6",` + "\n" +
			`   "issues": [{"path": "page.go", "line": 31, "text": "the last page is dropped"}],` + "\n" +
			`   "wrong": [{"text": "the page size can be zero"}]}` + "\n\n" +
			"repo is a folder or a URL. wrong is optional, and lists claims that are known to be wrong.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				o.file = args[0]
			}
			return a.eval(cmd.Context(), cmd, o)
		},
	}
	addSettingFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&o.starter, "starter", false, "take the built-in set, whose repositories are cloned from GitHub")
	flags.StringArrayVar(&o.cases, "case", nil, "review only the case `ID`; can be repeated")
	flags.BoolVar(&o.dryRun, "dry-run", false, "clone and check the cases, say how many calls they may take, and stop")
	flags.StringSliceVar(&o.lenses, "lens", nil, "give the next worker the focus `LENS`, or write SEAT=LENS")
	return a.jsonFlag(cmd)
}

func (a *app) readSet(ctx context.Context, o evalOptions) ([]eval.Case, error) {
	switch {
	case o.starter && o.file != "":
		return nil, fault.Usage("--starter takes the place of the file %s", o.file).Next("leave out one of the two")
	case o.starter:
		return eval.Starter()
	case o.file == "":
		return nil, fault.Usage("no set is named").Next("name a file, or take the built-in set with --starter")
	}
	content, err := a.readText(ctx, o.file, config.FileLimit)
	if err != nil {
		return nil, err
	}
	return eval.Parse(o.file, content)
}

// evalSettings gives the whole set one roster: that of the folder in which the command runs.
func (a *app) evalSettings(ctx context.Context, cmd *cobra.Command, o evalOptions) (intake.Request, error) {
	asked := intake.Request{Type: run.TypeReview, Lenses: o.lenses, Isolated: true, DryRun: o.dryRun}
	settings, err := a.Configure(workspace.Open(a.Here(ctx)), asked, commandLine(cmd, nil))
	settings.Config.ReportWriter = config.Off // a summary is not scored
	settings.Command = func(store.Folder, *frozen.Spec) string {
		return shellquote.Join("synod", "eval", cmp.Or(o.file, "--starter"))
	}
	return settings, err
}

func (a *app) eval(ctx context.Context, cmd *cobra.Command, o evalOptions) error {
	cases, err := a.readSet(ctx, o)
	if err != nil {
		return err
	}
	cases, err = eval.Select(cases, o.cases)
	if err != nil {
		return err
	}
	settings, err := a.evalSettings(ctx, cmd, o)
	if err != nil {
		return err
	}
	requests, forecast, err := eval.Requests(ctx, cases, settings, a.Say)
	if err != nil {
		return err
	}
	if o.dryRun {
		return a.printForecast(forecast)
	}
	a.Say("%s", forecastLine(forecast))
	tally := eval.Tally{Forecast: forecast}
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
