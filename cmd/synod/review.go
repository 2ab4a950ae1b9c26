package main

import (
	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/run"
)

func newReviewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review [BRIEF]",
		Short: "Review the current change, uncommitted work included",
		Example: "  synod review\n" +
			"  synod review --base HEAD~3 --path 'api/**' 'the retry logic is new'\n" +
			"  synod review --workers claude:opus,codex@high --fail-on high",
		Args: cobra.MaximumNArgs(1),
	}
	o := a.startFlags(cmd)
	o.changeFlags()
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return a.start(cmd.Context(), o, run.TypeReview, args) }
	return cmd
}
