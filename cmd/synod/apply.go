package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
)

func newApplyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "apply RUN",
		Short: "Put a run's result into your working tree, or change nothing on a conflict",
		Args:  cobra.ExactArgs(1),
	}
	stage := cmd.Flags().String("stage", "", "only the stage with this `ID`, verified or not")
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, _ []string) error { return a.apply(ctx, r, *stage) })
	return cmd
}

func (a *app) apply(ctx context.Context, r *client.Run, stage string) error {
	base, commit, err := r.Work(stage)
	if err != nil {
		return err
	}
	home, err := store.Locate()
	if err != nil {
		return err
	}
	target, err := a.sourceOf(ctx, r)
	if err != nil {
		return err
	}
	if err := cmp.Or(target.Recover(ctx, r.Folder), os.MkdirAll(home.Dir, store.DirMode)); err != nil {
		return err
	}
	changed, err := target.Apply(context.WithoutCancel(ctx), base, commit, home.Dir)
	if err != nil {
		return err
	}
	for _, path := range changed {
		a.Print("%s", path)
	}
	a.Say("Changed %s in %s. Nothing is staged or committed.", text.Count(len(changed), "file"), target.Root)
	if current, err := r.Record(); err == nil && current.Gate != run.GatePassed {
		a.Say("Mind that the run has not passed its gate: %s", report.Headline(current))
	}
	return nil
}
