package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/run"
)

func newResumeCommand(a *app) *cobra.Command {
	var resume run.Resume
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Go on after a pause, a login or a usage limit",
		Long:  "Go on after a pause, a login or a usage limit. Later calls get this shell's environment.",
		Args:  cobra.ExactArgs(1),
	}
	cmd.Flags().StringSliceVar(&resume.Without, "without", nil, "call `SEAT` no more")
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, _ []string) error {
		resume.Expectation = expected()
		if err := r.Resume(ctx, resume); err != nil {
			return err
		}
		return a.acknowledge(r, "Resumed.")
	})
	return a.jsonFlag(cmd)
}
