package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

func newDismissCommand(a *app) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:   "dismiss FINDING --reason TEXT",
		Short: "Accept a finding until the code that it quotes changes",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.dismiss(cmd.Context(), args[0], strings.TrimSpace(reason))
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "why, in a `TEXT` for whoever reads the next report")
	return a.jsonFlag(cmd)
}

type dismissDocument struct {
	Dismissal analysis.Dismissal `json:"dismissal"`
}

func (a *app) dismiss(ctx context.Context, id, reason string) error {
	if reason == "" {
		return fault.Usage("a dismissal needs a reason").Next("add --reason 'why this is acceptable'")
	}
	source, err := a.Source(ctx)
	if err != nil {
		return err
	}
	finding, err := a.latestFinding(source.Repository, id)
	if err != nil {
		return err
	}
	dismissal := analysis.Dismissal{
		ID: finding.ID, Title: finding.Title, Detail: finding.Detail, Reason: reason,
		Severity: finding.Severity, Evidence: run.Anchors(finding.Evidence),
	}
	if _, err := (config.Project{Root: source.Root}).Dismiss(dismissal); err != nil {
		return err
	}
	until := "until the code that it quotes changes"
	if len(dismissal.Evidence) == 0 {
		until = "permanently, since it quotes no code"
	}
	a.Say("Dismissed %s, %q, %s.", finding.ID, finding.Title, until)
	a.Say("Next: commit %s", config.ProjectPath(config.DismissalsFile))
	if a.json {
		return printJSON(a, dismissDocument{dismissal})
	}
	return nil
}

func (a *app) latestFinding(repo run.Repository, id string) (run.Statement, error) {
	records, err := a.Records()
	if err != nil {
		return run.Statement{}, err
	}
	for _, r := range records {
		matching := r.FindingsLike(id)
		switch {
		case r.Repository.GitDir != repo.GitDir, len(matching) == 0:
		case len(matching) > 1:
			return run.Statement{}, fault.Usage("%q is the start of %d findings' ids", id, len(matching)).
				Next("give more of the id")
		default:
			return matching[0], nil
		}
	}
	return run.Statement{}, fault.Usage("no run in this repository has a finding %q", id).
		Next("see the ids in `synod report last`")
}
