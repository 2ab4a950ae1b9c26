package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/fault"
)

func newWatchCommand(a *app) *cobra.Command {
	var panes bool
	cmd := &cobra.Command{
		Use:   "watch [RUN]",
		Short: "Follow a run until it ends or needs you",
		Args:  cobra.MaximumNArgs(1),
		RunE: a.onRun(func(ctx context.Context, r *client.Run, _ []string) error {
			if panes {
				if err := a.openPanes(ctx, r); err != nil {
					return err
				}
			}
			return a.watch(ctx, r)
		}),
	}
	cmd.Flags().BoolVar(&panes, "panes", false, panesHelp)
	return a.jsonFlag(cmd)
}

// watch goes on, on a terminal, with the run that follows a ship's pull request.
func (a *app) watch(ctx context.Context, r *client.Run) error {
	current, err := a.follow(ctx, r)
	if ctx.Err() != nil {
		return fault.New("stopped watching; run %s carries on", r.ID).
			Next("`synod watch %[1]s` again, or `synod cancel %[1]s`", r.ID)
	}
	if err != nil {
		return err
	}
	if current.FollowedBy == "" || a.json || !a.Interactive() {
		return a.conclude(current)
	}
	return a.withFollower(ctx, current, a.watch)
}
