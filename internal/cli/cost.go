package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/cost"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/text"
)

type costOptions struct {
	by, task string
	since    time.Duration
}

func newCostCommand(a *app) *cobra.Command {
	var o costOptions
	cmd := &cobra.Command{
		Use:   "cost [RUN]",
		Short: "Show what runs have cost, and how many of each agent's findings were confirmed",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.cost(cmd.Context(), o, args) },
	}
	cmd.Flags().StringVar(&o.by, "by", "seat", "group the calls by `KIND`: run, task, seat or phase; --json has all four")
	cmd.Flags().StringVar(&o.task, "task", "", "only the runs of the task `KEY`")
	cmd.Flags().DurationVar(&o.since, "since", 0, "only the runs that started within this `DURATION`")
	return a.jsonFlag(cmd)
}

func (a *app) cost(ctx context.Context, o costOptions, args []string) error {
	var ledger cost.Ledger
	groupings := map[string]*run.List[cost.Line]{
		"run": &ledger.ByRun, "task": &ledger.ByTask, "seat": &ledger.BySeat, "phase": &ledger.ByPhase,
	}
	lines, known := groupings[o.by]
	if !known {
		return fault.Usage("cannot group by %q", o.by).Next("choose run, task, seat or phase")
	}
	records, err := a.costRecords(ctx, o, args)
	if err != nil {
		return err
	}
	for _, r := range records {
		if o.since == 0 || time.Since(r.CreatedAt) < o.since {
			ledger.Add(r)
		}
	}
	if a.json {
		return printJSON(a, ledger)
	}
	if err := a.printTable(spendingRows(o.by, *lines, ledger.Total)); err != nil {
		return err
	}
	if o.by != "seat" || len(ledger.Merits) == 0 {
		return nil
	}
	a.Print("")
	return a.printTable(meritRows(ledger))
}

func spendingRows(by string, lines []cost.Line, total run.Spending) [][]string {
	dollars := func(usd float64, calls int) string {
		if calls == 0 {
			return "–"
		}
		return fmt.Sprintf("$%.4f", usd)
	}
	rows := [][]string{{strings.ToUpper(by), "CALLS", "INPUT", "CACHED", "OUTPUT", "REPORTED", "ESTIMATED", "UNKNOWN"}}
	for _, l := range append(slices.Clone(lines), cost.Line{Name: "total", Spending: total}) {
		tokens := cells(l.InputTokens-l.CachedInputTokens, l.CachedInputTokens, l.OutputTokens)
		if l.WithoutTokens == l.Calls {
			tokens = cells("–", "–", "–")
		}
		reported := dollars(l.CostUSD, l.Calls-l.WithoutCost)
		estimated := dollars(l.EstimatedUSD, l.Estimated)
		unknown := text.Count(l.WithoutCost-l.Estimated, "call")
		rows = append(rows, slices.Concat(cells(l.Name, l.Calls), tokens, cells(reported, estimated, unknown)))
	}
	return rows
}

func meritRows(ledger cost.Ledger) [][]string {
	rows := [][]string{{"SEAT", "RUNS", "RAISED", "CONFIRMED", "UNIQUE", "REFUTED", "UNGROUNDED", "COST"}}
	for _, m := range ledger.Merits {
		spent := report.Cost(m.Spending)
		rows = append(rows, cells(m.Name, m.Runs, m.Raised, m.Confirmed, m.Unique, m.Refuted, m.Ungrounded, spent))
	}
	return rows
}

func (a *app) costRecords(ctx context.Context, o costOptions, args []string) ([]*record.Record, error) {
	switch {
	case len(args) > 0 && o.task != "":
		return nil, fault.Usage("both a run and a task are named").Next("leave out one")
	case len(args) > 0:
		r, err := a.Open(ctx, args[0])
		if err != nil {
			return nil, err
		}
		current, err := r.Record()
		return []*record.Record{current}, err
	case o.task != "":
		tasks, _, err := a.tasks(ctx)
		if err != nil {
			return nil, err
		}
		t, err := tasks.Find(o.task)
		if err != nil {
			return nil, err
		}
		return tasks.History(t)
	default:
		return a.Records()
	}
}
