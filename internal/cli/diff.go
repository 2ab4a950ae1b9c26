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
	current, err := r.Record()
	if err != nil {
		return err
	}
	chosen, err := p.choose(r, current)
	if err != nil {
		return err
	}
	source, err := a.sourceOf(ctx, r)
	if err != nil {
		return err
	}
	base, commit, err := chosen.commits(ctx, source)
	if err != nil {
		return err
	}
	patch, err := source.Patch(ctx, base, commit)
	if err != nil {
		return err
	}
	if a.json {
		return printJSON(a, diffDocument{current, report.DiffOutcome{Base: base, Commit: commit, Patch: string(patch)}})
	}
	if a.OutputIsTerminal() {
		patch = []byte(text.Safe(string(patch)))
	}
	_, err = a.Out.Write(patch)
	return err
}

// diffDocument is the run's record with one more key.
type diffDocument struct {
	*record.Record
	Diff report.DiffOutcome `json:"diff"`
}
