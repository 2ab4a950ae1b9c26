package client

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/table"
)

// ListRows is the table of runs with its heading: those that wait for a person, then the latest.
// It is empty if there is no run.
func (c Client) ListRows(ctx context.Context) ([][]string, error) {
	home, err := c.LocateHome()
	if err != nil {
		return nil, err
	}
	c.wake(ctx, home)
	entries, err := c.Entries()
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	rows := [][]string{{"RUN", "STARTED", "TYPE", "TASK", "STATE"}}
	for _, e := range waitingFirst(entries, func(e report.Entry) bool { return e.NeedsPerson }) {
		rows = append(rows, []string{e.ID, table.Time(e.CreatedAt), e.Type, e.Task, e.Headline})
	}
	return rows, nil
}

// ListRecords has the runs' whole records, in the order of ListRows.
func (c Client) ListRecords(ctx context.Context) ([]*record.Record, error) {
	home, err := c.LocateHome()
	if err != nil {
		return nil, err
	}
	c.wake(ctx, home)
	records, err := c.Records()
	if err != nil {
		return nil, err
	}
	return waitingFirst(records, (*record.Record).NeedsPerson), nil
}

func waitingFirst[Run any](runs []Run, waits func(Run) bool) []Run {
	waiting := slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return !waits(r) })
	return append(waiting, slices.DeleteFunc(runs, waits)...)
}

// Entries sums up every run, the latest first, from a cache. It starts no daemon.
func (c Client) Entries() ([]report.Entry, error) {
	home, err := c.LocateHome()
	if err != nil {
		return nil, err
	}
	// The entries are worded by this process. If its build is unknown, it shares the cache with other builds.
	self, _ := os.Executable()
	build, _ := daemonctl.Build(self)
	return report.List(home, build, c.skip)
}

// Records reads every run, the latest first. A damaged one is left out with a warning. It starts no daemon.
func (c Client) Records() ([]*record.Record, error) {
	home, err := c.LocateHome()
	if err != nil {
		return nil, err
	}
	folders, err := home.Runs()
	var records []*record.Record
	for _, folder := range folders {
		r, err := folder.Record()
		if err == nil {
			records = append(records, r)
		} else if !errors.Is(err, fs.ErrNotExist) {
			c.skip(folder, err)
		}
	}
	slices.SortFunc(records, func(x, y *record.Record) int { return y.CreatedAt.Compare(x.CreatedAt) })
	return records, err
}

func (c Client) skip(folder store.Folder, err error) {
	c.warn("Run %s is left out: %s", folder.ID, err)
}
