package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
)

const listTime = "2006-01-02 15:04"

func newListCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "list",
		Short: "List the runs: those that wait for you, then the latest",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.list(cmd.Context()) },
	})
}

func (a *app) list(ctx context.Context) error {
	if home, err := store.Locate(); err == nil {
		a.wake(ctx, home)
	}
	records, err := a.records()
	if err != nil {
		return err
	}
	waits := func(r *run.Record) int {
		if r.NeedsPerson() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(records, func(x, y *run.Record) int { return cmp.Compare(waits(x), waits(y)) })
	if a.json {
		return printJSON(a, run.List[*run.Record](records))
	}
	if len(records) == 0 {
		a.Say("There is no run yet. Start one with `synod review`, or see `synod demo`.")
		return nil
	}
	rows := [][]string{{"RUN", "STARTED", "TYPE", "TASK", "STATE"}}
	for _, r := range records {
		rows = append(rows, []string{r.ID, r.CreatedAt.Local().Format(listTime), r.Type, r.Task, report.Headline(r)})
	}
	return a.printTable(rows)
}

// records reads every run, the latest first. One that is damaged is named, and hides no other.
func (a *app) records() ([]*run.Record, error) {
	home, err := store.Locate()
	if err != nil {
		return nil, err
	}
	folders, err := home.Runs()
	var records []*run.Record
	for _, folder := range folders {
		if r, err := folder.Record(); err == nil {
			records = append(records, r)
		} else if !errors.Is(err, fs.ErrNotExist) {
			a.Say("Run %s is left out: %s", folder.ID, err)
		}
	}
	slices.SortFunc(records, func(x, y *run.Record) int { return y.CreatedAt.Compare(x.CreatedAt) })
	return records, err
}
