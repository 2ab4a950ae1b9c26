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
	cmd := &cobra.Command{
		Use:   "gc",
		Short: "Delete idle checkouts, old logs of the agents' output, and synod's branches that were merged or applied",
		Args:  cobra.NoArgs,
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "only say what would be freed")
	olderThan := age{7 * day, "7d"}
	cmd.Flags().Var(&olderThan, "older-than", "keep the streams of runs that closed within this `DURATION`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return a.gc(cmd.Context(), *dryRun, olderThan.ago()) }
	return a.jsonFlag(cmd)
}

func (a *app) gc(ctx context.Context, dryRun bool, before time.Time) error {
	home, err := a.LocateHome()
	if err != nil {
		return err
	}
	c := gc.Collector{Home: home, DryRun: dryRun}
	err = errors.Join(c.Checkouts(ctx, 0), c.Leftovers(), c.Streams(before), c.Branches(ctx))
	switch {
	case err != nil:
		listBranches(a.Say, c) // the commits of those that are gone must not be lost with the error
		return err
	case a.json:
		return printJSON(a, c.Freed)
	}
	verb := "Freed"
	if dryRun {
		verb = "Would free"
	}
	megabytes := float64(c.Freed.Bytes) / (1 << 20)
	a.Print("%s %.1f MB: %s and %s.",
		verb, megabytes, text.Count(c.Freed.Checkouts, "checkout"), text.Count(c.Freed.Streams, "stream"))
	if c.Freed.Drafts > 0 {
		a.Print("That includes what is left of %s that never started.", text.Count(c.Freed.Drafts, "run"))
	}
	listBranches(a.Print, c)
	for _, b := range c.Freed.KeptBranches {
		a.Say("The branch %s of %s stays: %s.", b.Name, b.Repository, b.Reason)
	}
	if len(c.Freed.Branches) > 0 && !dryRun {
		a.Say("`git branch NAME COMMIT` brings a branch back.")
	}
	return nil
}

func listBranches(write func(format string, args ...any), c gc.Collector) {
	verb := "Removed"
	if c.DryRun {
		verb = "Would remove"
	}
	for _, b := range c.Freed.Branches {
		write("%s the branch %s (%.12s) of %s: it was %s.", verb, b.Name, b.Commit, b.Repository, b.Reason)
	}
}
