package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/analysis/memory"
	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/text"
	"github.com/synod/synod/internal/workspace"
)

func newDismissCommand(a *app) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "dismiss FINDING... --reason TEXT",
		Short: "Accept findings until the code that they quote changes",
		Long: "Accept findings until the code that they quote changes. If one id is wrong, none is dismissed.\n" +
			"After three dismissals of a kind, synod proposes a line for .synod/rules.md.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.dismiss(cmd.Context(), args, strings.TrimSpace(reason))
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why, in a `TEXT` for whoever reads the next report")
	return a.jsonFlag(cmd)
}

type dismissDocument struct {
	// Dismissal is the first of Dismissals.
	Dismissal     analysis.Dismissal        `json:"dismissal"`
	Dismissals    []analysis.Dismissal      `json:"dismissals"`
	ProposedRules run.List[memory.Proposal] `json:"proposedRules"`
}

func (a *app) dismiss(ctx context.Context, ids []string, reason string) error {
	if reason == "" {
		return fault.Usage("a dismissal needs a reason").Next("add --reason 'why this is acceptable'")
	}
	source, err := a.Source(ctx)
	if err != nil {
		return err
	}
	dismissals, err := a.dismissalsOf(source.Repository, ids, reason)
	if err != nil {
		return err
	}
	if err := a.storeDismissals(ctx, source, dismissals); err != nil {
		return err
	}
	for _, d := range dismissals {
		until := "until the code that it quotes changes"
		if len(d.Evidence) == 0 {
			until = "permanently, since it quotes no code"
		}
		a.Say("Dismissed %s, %q, %s.", d.ID, d.Title, until)
	}
	proposals := a.proposeRules(ctx, source, dismissals)
	a.Say("Next: commit %s", config.ProjectPath(config.DismissalsFile))
	if a.json {
		return printJSON(a, dismissDocument{dismissals[0], dismissals, proposals})
	}
	return nil
}

// dismissalsOf has one for each finding, however often it is named.
func (a *app) dismissalsOf(repo run.Repository, ids []string, reason string) ([]analysis.Dismissal, error) {
	records, err := a.Records()
	if err != nil {
		return nil, err
	}
	records = client.RecordsOf(records, repo)
	var dismissals []analysis.Dismissal
	for _, id := range ids {
		finding, err := client.FindingHere(records, id)
		if err != nil && len(ids) > 1 {
			return nil, fault.Usage("nothing was dismissed, since %w", err).Next("%s", fault.NextStep(err))
		}
		if err != nil {
			return nil, err
		}
		dismissal := analysis.Dismissal{
			ID: finding.ID, Title: finding.Title, Detail: finding.Detail, Reason: reason,
			Severity: finding.Severity, Evidence: run.Anchors(finding.Evidence),
		}
		if !slices.ContainsFunc(dismissals, dismissal.Same) {
			dismissals = append(dismissals, dismissal)
		}
	}
	return dismissals, nil
}

// storeDismissals takes a lock, so that two commands at once lose neither's entries.
func (a *app) storeDismissals(ctx context.Context, source workspace.Source, dismissals []analysis.Dismissal) error {
	home, err := a.LocateHome()
	if err != nil {
		return err
	}
	unlock, err := store.Lock(ctx, home.Repository(source.Repository, "dismiss.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	return config.Project{Root: source.Root}.Dismiss(dismissals...)
}

// proposeRules fails nothing, since the dismissals are stored already.
func (a *app) proposeRules(
	ctx context.Context, source workspace.Source, latest []analysis.Dismissal,
) []memory.Proposal {
	proposals, err := memory.ProposeFor(ctx, source, latest)
	if err != nil {
		a.Say("synod cannot tell whether to propose a rule: %s.", text.Line(err.Error()))
	}
	for _, p := range proposals {
		a.Say("You have dismissed %d findings of one kind. To stop others like them, add this line to %s and commit it:",
			len(p.Dismissals), config.ProjectPath(config.RulesFile))
		a.Say("\n%s\n", p.Line)
	}
	return proposals
}
