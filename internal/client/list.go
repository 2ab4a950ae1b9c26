package client

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/synod/synod/internal/daemonctl"
	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/report"
	"github.com/synod/synod/internal/run/record"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/table"
	"github.com/synod/synod/internal/workspace"
)

// List sums up the runs that the filter selects: those that wait for a person, then the latest.
func (c Client) List(ctx context.Context, filter report.ListFilter) ([]report.Entry, error) {
	home, err := c.LocateHome()
	if err != nil {
		return nil, err
	}
	c.wake(ctx, home)
	entries, err := c.Entries()
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e report.Entry) bool { return !filter.Matches(e) })
	return waitingFirst(entries, func(e report.Entry) bool { return e.NeedsPerson }), nil
}

// ListRows is the table of all runs as the MCP server gives it, with its heading. It is empty if there is no run.
func (c Client) ListRows(ctx context.Context) ([][]string, error) {
	entries, err := c.List(ctx, report.ListFilter{})
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	rows := [][]string{{"RUN", "STARTED", "TYPE", "TASK", "STATE"}}
	for _, e := range entries {
		rows = append(rows, []string{e.ID, table.Time(e.CreatedAt), e.Type, e.Task, e.Headline})
	}
	return rows, nil
}

// ListRecords has the whole records of the runs in List.
func (c Client) ListRecords(ctx context.Context, filter report.ListFilter) ([]*record.Record, error) {
	home, err := c.LocateHome()
	if err != nil {
		return nil, err
	}
	entries, err := c.List(ctx, filter)
	if err != nil {
		return nil, err
	}
	folders := make([]store.Folder, len(entries))
	for i, e := range entries {
		folders[i] = home.Run(e.ID)
	}
	return c.readRecords(folders), nil
}

// GitDirsOf finds the repositories that the user means: by a folder in one, or by the name of one that has runs.
func (c Client) GitDirsOf(ctx context.Context, name string) ([]string, error) {
	path := filepath.Clean(name)
	if !filepath.IsAbs(path) {
		dir, err := c.workingDir()
		if err != nil {
			return nil, err
		}
		path = filepath.Join(dir, path)
	}
	source, err := workspace.Discover(ctx, path)
	isPath := name == "." || name == ".." || filepath.Base(name) != name
	if err == nil && isPath {
		return []string{source.GitDir}, nil
	}
	quiet := c
	quiet.Warn = nil // the list itself names the damaged runs
	entries, errEntries := quiet.Entries()
	if errEntries != nil {
		return nil, errEntries
	}
	if dirs := report.GitDirsOf(entries, path, name); len(dirs) > 0 {
		return dirs, nil
	}
	if err != nil {
		return nil, fault.Usage("%s is not in a git repository, and no run was started in one of that name", name).
			Next("give the path of a repository, such as `--repo .` inside one")
	}
	return []string{source.GitDir}, nil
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
	records := c.readRecords(folders)
	slices.SortFunc(records, func(x, y *record.Record) int { return y.CreatedAt.Compare(x.CreatedAt) })
	return records, err
}

func (c Client) readRecords(folders []store.Folder) []*record.Record {
	var records []*record.Record
	for _, folder := range folders {
		r, err := folder.Record()
		if err == nil {
			records = append(records, r)
		} else if !errors.Is(err, fs.ErrNotExist) {
			c.skip(folder, err)
		}
	}
	return records
}

func (c Client) skip(folder store.Folder, err error) {
	c.warn("Run %s is left out: %s", folder.ID, err)
}
