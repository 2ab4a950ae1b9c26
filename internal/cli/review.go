package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/intake"
	"github.com/synod/synod/internal/run"
)

func newReviewCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "review [BRIEF]",
		Short: "Review the current change, uncommitted work included",
		Args:  oneBrief,
	}
	o := a.startFlags(cmd)
	o.changeFlags()
	cmd.Flags().IntVar(&o.pr, "pr", 0, "review pull or merge request `N`, without switching branches")
	cmd.Flags().BoolVar(&o.request.Post, "post", false,
		"publish the review on the pull request, or update synod's earlier one")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		brief, err := a.catchSlip(cmd.Context(), o, args)
		if err != nil {
			return err
		}
		err = a.start(cmd.Context(), o, run.TypeReview, brief)
		// A commit that only has a new message, or only pictures, is no reason for a pre-commit hook to fail.
		inHook := o.request.Staged && a.Shell.Get(intake.HookIndexVariable) != ""
		if inHook && !a.json && errors.Is(err, intake.ErrNothingToReview) {
			a.Say("synod: %s", err)
			return nil
		}
		return err
	}
	return cmd
}

// oneBrief knows the two ways in which a review gets several arguments: a shell's glob, and a brief without quotes.
func oneBrief(cmd *cobra.Command, args []string) error {
	if err := cobra.MaximumNArgs(1)(cmd, args); err != nil {
		return fault.Usage("%w", err).Next("put a brief in quotes, and name each file or folder with --path")
	}
	return nil
}
