package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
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
	// Another worktree of the same repository takes it as well as the one in which the run began.
	target := r.Spec.Repository
	if here, _ := a.source(ctx); here.GitDir == target.GitDir {
		target = here.Repository
	}
	if err := workspace.Open(target).Recover(ctx, r.Folder); err != nil {
		return err
	}
	changed, err := workspace.Open(target).Apply(context.WithoutCancel(ctx), base, commit, home.Dir)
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
