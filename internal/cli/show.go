package cli

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/analysis"
	"github.com/synod/synod/internal/client"
	"github.com/synod/synod/internal/config"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
)

func newShowCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "show FINDING",
		Short: "Show one finding in full, with its quotes, votes and proof",
		Args:  cobra.ExactArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.show(cmd.Context(), args[0]) },
	})
}

func (a *app) show(ctx context.Context, id string) error {
	records, err := a.Records()
	if err != nil {
		return err
	}
	here, _ := a.Source(ctx) // outside any repository, all runs are searched
	single, err := findingToShow(records, here.Repository, id)
	if err != nil {
		return err
	}
	if single.Record.Repository.GitDir == here.GitDir {
		single.DismissedFor = reasonOfDismissal(here.Root, single.Finding)
	}
	if a.json {
		return printJSON(a, single)
	}
	page := single.Markdown()
	if a.OutputIsTerminal() {
		page = single.Screen(a.OutputTerminal())
	}
	_, err = io.WriteString(a.Out, page)
	return err
}

// reasonOfDismissal compares titles too, since an id comes from a quote. A review says if the file cannot be read.
func reasonOfDismissal(root string, f analysis.Finding) (reason string) {
	dismissals, _ := config.Project{Root: root}.Dismissals()
	for _, d := range dismissals {
		if d.ID == f.ID && d.Title == f.Title {
			reason = d.Reason
		}
	}
	return reason
}

// findingToShow looks through the repository's runs, the latest first, and then through the others, as the demo's.
func findingToShow(records []*record.Record, repo run.Repository, prefix string) (report.Single, error) {
	found, finding, err := client.FirstFinding(slices.Concat(client.RecordsOf(records, repo), records), prefix)
	if err != nil {
		return report.Single{}, err
	}
	if found != nil {
		return traceFinding(records, found, finding), nil
	}
	next := "see the ids in `synod report last`"
	isRun := func(r *record.Record) bool { return prefix != "" && strings.HasPrefix(r.ID, prefix) }
	if i := slices.IndexFunc(records, isRun); i >= 0 {
		next = "that is a run; `synod report " + records[i].ID + "` lists its findings"
	}
	return report.Single{}, fault.Usage("no run has a finding %q", prefix).Next("%s", next)
}

// traceFinding goes back to the run that has the votes on a finding, and forward to the last review that knows of it.
func traceFinding(records []*record.Record, found *record.Record, s run.Statement) report.Single {
	single := report.Single{Record: found, Run: found.ID, Finding: report.FindingOf(found, s)}
	for _, r := range client.RecordsOf(records, found.Repository) {
		own := slices.IndexFunc(r.Findings, func(f analysis.Finding) bool { return f.ID == s.ID })
		kept := own >= 0 && r.Findings[own].KeptFrom != ""
		if own >= 0 && !kept && !r.CreatedAt.After(found.CreatedAt) {
			single.Record, single.Run, single.Finding = r, r.ID, report.FindingOf(r, s)
			break
		}
		if kept && single.Later == nil {
			single.Later = &report.Later{Run: r.ID, Trend: analysis.TrendOpen}
		}
		i := slices.IndexFunc(r.Earlier, func(e analysis.Earlier) bool { return e.ID == s.ID && e.Trend != "" })
		if i >= 0 && single.Later == nil {
			single.Later = &report.Later{Run: r.ID, Trend: r.Earlier[i].Trend, Reason: r.Earlier[i].Reason}
		}
	}
	return single
}
