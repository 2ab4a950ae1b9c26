package cli

import (
	"cmp"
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
		Short: "Show what runs have cost, and what each agent's findings were worth",
		Args:  cobra.MaximumNArgs(1),
		RunE:  func(cmd *cobra.Command, args []string) error { return a.cost(cmd.Context(), o, args) },
	}
	cmd.Flags().StringVar(&o.by, "by", "seat", "group by run, task, `seat` or phase; --json has all four")
	cmd.Flags().StringVar(&o.task, "task", "", "only the runs of the task `KEY`")
	cmd.Flags().DurationVar(&o.since, "since", 0, "only the runs that started within this `DURATION`")
	return a.jsonFlag(cmd)
}

func (a *app) cost(ctx context.Context, o costOptions, args []string) error {
	var ledger cost.Ledger
	lines, known := map[string]*run.List[cost.Line]{"run": &ledger.ByRun, "task": &ledger.ByTask, "seat": &ledger.BySeat, "phase": &ledger.ByPhase}[o.by]
	if !known {
		return fault.Usage("--by %s is no grouping", o.by).Next("choose run, task, seat or phase")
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
	dollars := func(usd float64, calls int) string {
		if calls == 0 {
			return "–"
		}
		return fmt.Sprintf("$%.4f", usd)
	}
	rows := [][]string{{strings.ToUpper(o.by), "CALLS", "INPUT", "CACHED", "OUTPUT", "REPORTED", "ESTIMATED", "UNKNOWN"}}
	for _, l := range append(slices.Clone(*lines), cost.Line{Name: "total", Spending: ledger.Total}) {
		tokens := []string{fmt.Sprint(l.InputTokens - l.CachedInputTokens), fmt.Sprint(l.CachedInputTokens), fmt.Sprint(l.OutputTokens)}
		if l.WithoutTokens == l.Calls {
			tokens = []string{"–", "–", "–"}
		}
		rows = append(rows, slices.Concat([]string{l.Name, fmt.Sprint(l.Calls)}, tokens,
			[]string{dollars(l.CostUSD, l.Calls-l.WithoutCost), dollars(l.EstimatedUSD, l.Estimated), text.Count(l.WithoutCost-l.Estimated, "call")}))
	}
	if err := a.printTable(rows); err != nil || lines != &ledger.BySeat || len(ledger.Merits) == 0 {
		return err
	}
	a.Print("")
	rows = [][]string{{"SEAT", "RUNS", "RAISED", "CONFIRMED", "UNIQUE", "REFUTED", "UNGROUNDED", "COST"}}
	for _, m := range ledger.Merits {
		rows = append(rows, slices.Concat([]string{m.Name}, strings.Fields(fmt.Sprint(m.Runs, m.Raised, m.Confirmed, m.Unique, m.Refuted, m.Ungrounded)), []string{report.Cost(m.Spending)}))
	}
	return a.printTable(rows)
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
		tasks, _, errTasks := a.tasks(ctx)
		t, errTask := tasks.Find(o.task)
		if err := cmp.Or(errTasks, errTask); err != nil {
			return nil, err
		}
		return tasks.History(t)
	default:
		return a.Records()
	}
}
