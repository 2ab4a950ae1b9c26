package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

func newDiffCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "diff [RUN]", Short: "Show what a run has built", Args: cobra.MaximumNArgs(1)}
	stage := cmd.Flags().String("stage", "", "only the stage with this `ID`, verified or not")
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, _ []string) error {
		base, commit, err := r.Work(*stage)
		if err != nil {
			return err
		}
		source, err := a.sourceOf(ctx, r)
		if err != nil {
			return err
		}
		patch, err := source.Patch(ctx, base, commit)
		if err != nil {
			return err
		}
		if a.json {
			return a.printDiff(r, report.DiffOutcome{Base: base, Commit: commit, Patch: string(patch)})
		}
		if a.OutputIsTerminal() {
			patch = []byte(text.Safe(string(patch)))
		}
		_, err = a.Out.Write(patch)
		return err
	})
	return a.jsonFlag(cmd)
}

// diffDocument is the run's record with one more key.
type diffDocument struct {
	*record.Record
	Diff report.DiffOutcome `json:"diff"`
}

func (a *app) printDiff(r *client.Run, diff report.DiffOutcome) error {
	current, err := r.Record()
	if err != nil {
		return err
	}
	return printJSON(a, diffDocument{current, diff})
}
