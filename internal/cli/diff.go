package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

func newDiffCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [RUN]",
		Short: "Show what a run has built, or the test and the fix of a proven finding",
		Args:  cobra.MaximumNArgs(1),
	}
	var p part
	p.bind(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, _ []string) error { return a.diff(ctx, r, p) })
	return a.jsonFlag(cmd)
}

func (a *app) diff(ctx context.Context, r *client.Run, p part) error {
	diff, err := a.Diff(ctx, r, p.Part)
	if err != nil {
		return err
	}
	if a.json {
		current, err := r.Record()
		if err != nil {
			return err
		}
		return printJSON(a, diffDocument{current, diff})
	}
	if a.OutputIsTerminal() {
		diff.Patch = text.Safe(diff.Patch)
	}
	_, err = io.WriteString(a.Out, diff.Patch)
	return err
}

// diffDocument is the run's record with one more key.
type diffDocument struct {
	*record.Record
	Diff report.DiffOutcome `json:"diff"`
}
