package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/styled"
	"github.com/synod/synod/internal/table"
	"github.com/synod/synod/internal/text"
)

type listOptions struct {
	repo             string
	states           []string
	since, olderThan age
}

func newListCommand(a *app) *cobra.Command {
	var o listOptions
	cmd := &cobra.Command{
		Use:   "list",
		Short: "List the runs: those that wait for you, then the latest",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.list(cmd.Context(), o) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.repo, "repo", "", "only the runs of the repository with this `PATH` or name; . is the current one")
	flags.StringSliceVar(&o.states, "state", nil,
		"only the runs in `STATE`: running, waiting, paused, done, incomplete, failed, cancelled, open or closed")
	flags.Var(&o.since, "since", "only the runs that started within this `DURATION`, such as 12h or 3d")
	flags.Var(&o.olderThan, "older-than", "only the runs that started more than this `DURATION` ago")
	return a.jsonFlag(cmd)
}

func (a *app) list(ctx context.Context, o listOptions) error {
	filter, err := a.listFilter(ctx, o)
	if err != nil {
		return err
	}
	if a.json {
		records, err := a.ListRecords(ctx, filter)
		if err != nil {
			return err
		}
		return printJSON(a, run.List[*record.Record](records))
	}
	entries, err := a.List(ctx, filter)
	switch {
	case err != nil:
		return err
	case len(entries) == 0 && filter.Empty():
		a.Say("There is no run yet. Start one with `synod review`, or see `synod demo`.")
		return nil
	case len(entries) == 0:
		a.Say("No run matches. `synod list` shows them all.")
		return nil
	case a.OutputIsTerminal():
		_, err = io.WriteString(a.Out, listForPeople(entries, a.OutputTerminal()))
		return err
	default:
		return a.printTable(rowsForScripts(entries))
	}
}

func (a *app) listFilter(ctx context.Context, o listOptions) (report.ListFilter, error) {
	states, err := report.ParseStates(o.states)
	if err != nil {
		return report.ListFilter{}, err
	}
	filter := report.ListFilter{States: states, After: o.since.ago(), Before: o.olderThan.ago()}
	if !filter.Before.IsZero() && filter.Before.Before(filter.After) {
		return filter, fault.Usage("no run can be both older than %s and newer than %s", &o.olderThan, &o.since).
			Next("swap the two, or leave out one")
	}
	if o.repo != "" {
		filter.GitDirs, err = a.GitDirsOf(ctx, o.repo)
	}
	return filter, err
}

// rowsForScripts gets a new column only at its end, since scripts read the columns by their place.
func rowsForScripts(entries []report.Entry) [][]string {
	rows := [][]string{{"RUN", "STARTED", "TYPE", "TASK", "STATE", "COST", "BRANCH", "TITLE"}}
	for _, e := range entries {
		rows = append(rows, []string{
			e.ID, table.Time(e.CreatedAt), e.Type, e.Task, e.Headline,
			report.Cost(e.Spending), cmp.Or(e.Branch, "–"), cmp.Or(e.Title, "–"),
		})
	}
	return rows
}

// listForPeople is a table if that fits the terminal. Otherwise each run has its title, and the rest below that.
func listForPeople(entries []report.Entry, terminal styled.Terminal) string {
	rows := rowsForPeople(entries)
	cells := make([][]styled.Row, len(rows))
	for i, row := range rows {
		for _, cell := range row {
			cells[i] = append(cells[i], styled.Row{styled.Plain.Of(text.Line(cell))})
		}
	}
	if columns := styled.Columns(cells); styled.Widest(columns) <= terminal.Width {
		return terminal.Render(columns)
	}
	var lines []styled.Row
	for _, e := range entries {
		lead := styled.Row{styled.Bold.Of(e.ID), styled.Spaces(styled.ColumnGap)}
		width := terminal.Width - lead.Width()
		title := styled.Row{styled.Plain.Of(text.Line(cmp.Or(e.Title, e.Type)))}.Truncate(width)
		facts := []string{table.Time(e.CreatedAt), e.Type, e.Branch, shortCost(e.Spending)}
		if hasNamedTask(e) {
			facts = append(facts, e.Task)
		}
		facts = slices.DeleteFunc(facts, func(fact string) bool { return fact == "" })
		about := styled.Wrap(width, styled.Faint.Of(text.Line(strings.Join(facts, " · "))))
		state := styled.Wrap(width, styled.Plain.Of(text.Line(e.Headline)))
		lines = append(lines, styled.Hang(lead, slices.Concat([]styled.Row{title}, about, state))...)
	}
	return terminal.Render(lines)
}

// hasNamedTask reports whether the user has named the run's task, whose key otherwise ends with the run's id.
func hasNamedTask(e report.Entry) bool { return !strings.HasSuffix(e.Task, ":"+e.ID) }

// rowsForPeople leads with what tells the runs apart. It names only the tasks that the user has named.
func rowsForPeople(entries []report.Entry) [][]string {
	const maxTitle, maxBranch = 40, 24
	rows := [][]string{{"RUN", "STARTED", "TYPE", "TITLE", "BRANCH", "COST", "STATE"}}
	if slices.ContainsFunc(entries, hasNamedTask) {
		rows[0] = append(rows[0], "TASK")
	}
	for _, e := range entries {
		title := cmp.Or(text.Clip(e.Title, maxTitle), "–")
		branch := cmp.Or(text.Clip(e.Branch, maxBranch), "–")
		row := []string{e.ID, table.Time(e.CreatedAt), e.Type, title, branch, shortCost(e.Spending), e.Headline}
		switch {
		case hasNamedTask(e):
			row = append(row, e.Task)
		case len(row) < len(rows[0]):
			row = append(row, "–")
		}
		rows = append(rows, row)
	}
	return rows
}

// shortCost has ~ before a sum that holds an estimate, and + after one that lacks some calls.
func shortCost(s run.Spending) string {
	unknown := s.WithoutCost - s.Estimated
	if unknown == s.Calls {
		return report.Cost(s)
	}
	cost := fmt.Sprintf("$%.2f", s.CostUSD+s.EstimatedUSD)
	if s.Estimated > 0 {
		cost = "~" + cost
	}
	if unknown > 0 {
		cost += "+"
	}
	return cost
}
