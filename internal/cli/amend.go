package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/run/control"
)

func newAmendCommand(a *app) *cobra.Command {
	var amend control.Amend
	cmd := &cobra.Command{
		Use:   "amend RUN",
		Short: "Change a supervised run's objective, criteria, checks or rules",
		Long: "Change a supervised run's contract. Its verdicts and waivers so far no longer count.\n" +
			"Each flag replaces that part of the contract, and the rest stays.",
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().StringVar(&amend.Objective, "objective", "", "the new objective's `TEXT`")
	cmd.Flags().StringArrayVar(&amend.Criteria, "criterion", nil, "a `TEXT` that an audit must find true (repeatable)")
	cmd.Flags().StringArrayVar(&amend.Checks, "check", nil, "a `COMMAND` to run beside the configured checks (repeatable)")
	rulesFile := cmd.Flags().String("rules", "", "take the rules from `FILE`")
	expected := revisionFlag(cmd)
	cmd.RunE = a.onRun(func(ctx context.Context, r *client.Run, _ []string) error {
		if *rulesFile != "" {
			content, err := a.readText(ctx, *rulesFile, config.RulesLimit)
			if err != nil {
				return err
			}
			rules, notes, err := config.ParseRules(*rulesFile, content)
			if err != nil {
				return err
			}
			a.sayNotes(notes)
			amend.Rules = rules.Rules
		}
		amend.Expectation = expected()
		if err := r.Amend(ctx, amend); err != nil {
			return err
		}
		return a.acknowledge(r, "Amended.")
	})
	return a.jsonFlag(cmd)
}
