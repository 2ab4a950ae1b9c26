package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/gc"
	"github.com/synod/synod/internal/text"
)

func newGCCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "gc", Short: "Delete idle checkouts and old logs of the agents' output", Args: cobra.NoArgs}
	dryRun := cmd.Flags().Bool("dry-run", false, "only say what would be freed")
	age := cmd.Flags().Duration("older-than", 7*24*time.Hour,
		"keep the streams of runs that closed within this `DURATION`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.gc(cmd.Context(), *dryRun, *age) }
	return a.jsonFlag(cmd)
}

func (a *app) gc(ctx context.Context, dryRun bool, age time.Duration) error {
	home, err := a.LocateHome()
	if err != nil {
		return err
	}
	c := gc.Collector{Home: home, DryRun: dryRun}
	if err := errors.Join(c.Checkouts(ctx, 0), c.Streams(time.Now().Add(-age))); err != nil {
		return err
	}
	if a.json {
		return printJSON(a, c.Freed)
	}
	verb := "Freed"
	if dryRun {
		verb = "Would free"
	}
	megabytes := float64(c.Freed.Bytes) / (1 << 20)
	a.Print("%s %.1f MB: %s and %s.",
		verb, megabytes, text.Count(c.Freed.Checkouts, "checkout"), text.Count(c.Freed.Streams, "stream"))
	return nil
}
