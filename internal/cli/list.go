package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/run/record"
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
	home, err := store.Locate()
	if err != nil {
		return err
	}
	if a.wake(ctx, home); a.json {
		records, err := a.records()
		if err != nil {
			return err
		}
		return printJSON(a, run.List[*record.Record](waitingFirst(records, (*record.Record).NeedsPerson)))
	}
	entries, err := a.entries(home)
	if err != nil {
		return err
	}
	if len(entries) == 0 {
		a.Say("There is no run yet. Start one with `synod review`, or see `synod demo`.")
		return nil
	}
	rows := [][]string{{"RUN", "STARTED", "TYPE", "TASK", "STATE"}}
	for _, e := range waitingFirst(entries, func(e report.Entry) bool { return e.NeedsPerson }) {
		rows = append(rows, []string{e.ID, e.CreatedAt.Local().Format(listTime), e.Type, e.Task, e.Headline})
	}
	return a.printTable(rows)
}

func waitingFirst[Run any](runs []Run, waits func(Run) bool) []Run {
	waiting := slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return !waits(r) })
	return append(waiting, slices.DeleteFunc(runs, waits)...)
}

func (a *app) entries(home store.Home) ([]report.Entry, error) {
	self, _ := os.Executable() // if it is unknown, the cache is shared with other builds
	build, _ := daemonctl.Build(self)
	return report.List(home, build, a.skip)
}

func (a *app) skip(folder store.Folder, err error) { a.Say("Run %s is left out: %s", folder.ID, err) }

// records reads every run, the latest first. One that is damaged is named, and hides no other.
func (a *app) records() ([]*record.Record, error) {
	home, err := store.Locate()
	if err != nil {
		return nil, err
	}
	folders, err := home.Runs()
	var records []*record.Record
	for _, folder := range folders {
		if r, err := folder.Record(); err == nil {
			records = append(records, r)
		} else if !errors.Is(err, fs.ErrNotExist) {
			a.skip(folder, err)
		}
	}
	slices.SortFunc(records, func(x, y *record.Record) int { return y.CreatedAt.Compare(x.CreatedAt) })
	return records, err
}
