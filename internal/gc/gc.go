// Package gc frees what can be made again or is of no more use: idle checkouts, old streams and merged branches.
package gc

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/reproduce"
	"github.com/synod/synod/internal/run"
	"github.com/synod/synod/internal/store"
	"github.com/synod/synod/internal/workspace"
)

// Freed counts what was removed, or would be.
type Freed struct {
	Checkouts int `json:"checkouts"`
	Streams   int `json:"streams"`
	// Drafts are the folders of runs that were never started.
	Drafts int   `json:"drafts,omitempty"`
	Bytes  int64 `json:"bytes"`
	// Branches were removed, and KeptBranches are the others that runs have made.
	Branches     run.List[Branch] `json:"branches"`
	KeptBranches run.List[Branch] `json:"keptBranches"`
}

// Collector removes nothing but synod's own branches and entries of its own folders, and follows no link.
type Collector struct {
	Home   store.Home
	DryRun bool
	Freed  Freed
}

// folders lists the real folders in dir, if that is one.
func folders(dir string) []string {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func size(path string) (total int64) {
	_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += info.Size()
			}
		}
		return nil
	})
	return total
}

func (c *Collector) remove(path string, bytes int64, count *int) error {
	*count++
	c.Freed.Bytes += bytes
	if c.DryRun {
		return nil
	}
	return store.RemoveAll(path)
}

// Checkouts removes idle checkouts, the longest unused first, until all checkouts together have at most keep bytes.
func (c *Collector) Checkouts(ctx context.Context, keep int64) (err error) {
	type checkout struct {
		dir  string
		size int64
		used time.Time
	}
	var all []checkout
	var total int64
	for _, repo := range folders(c.Home.Path("repos")) {
		for _, name := range workspace.CheckoutDirs {
			for _, dir := range folders(filepath.Join(repo, name)) {
				if info, err := os.Lstat(dir); err == nil {
					all = append(all, checkout{dir, size(dir), info.ModTime()})
					total += all[len(all)-1].size
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b checkout) int { return a.used.Compare(b.used) })
	for _, k := range all {
		if total <= keep && keep > 0 {
			break
		}
		err = errors.Join(err, workspace.IfIdle(ctx, c.Home, k.dir, func() error {
			total -= k.size
			return c.remove(k.dir, k.size, &c.Freed.Checkouts)
		}))
	}
	return err
}

// draftLife is longer than any command takes to prepare a run.
const draftLife = 7 * 24 * time.Hour

// isAbandonedDraft reports whether a command was killed while it prepared a run in that folder.
func isAbandonedDraft(folder store.Folder) bool {
	info, err := os.Lstat(folder.Dir)
	prepared := store.Exists(folder.Path(store.SpecFile)) || store.Exists(folder.Path(store.RecordFile))
	return err == nil && !prepared && time.Since(info.ModTime()) > draftLife
}

// Leftovers removes what killed commands have left: the checkouts of a `synod debug`, and runs that were never started.
func (c *Collector) Leftovers() (err error) {
	for _, dir := range folders(c.Home.Path("runs")) {
		if isAbandonedDraft(store.At(c.Home.Dir).Run(filepath.Base(dir))) {
			err = errors.Join(err, c.remove(dir, size(dir), &c.Freed.Drafts))
		}
	}
	for _, dir := range folders(c.Home.Path(reproduce.Dir)) {
		if reproduce.Abandoned(dir) {
			err = errors.Join(err, c.remove(dir, size(dir), &c.Freed.Checkouts))
		}
	}
	return err
}

// Streams removes what the agents and commands printed in runs that closed before a time.
// Records, reports, answers, receipts and patches stay. The secrets that were kept for deleted runs go too.
func (c *Collector) Streams(before time.Time) (err error) {
	dirs := folders(c.Home.Path("runs"))
	if c.Home.Shared != "" {
		dirs = append(dirs, folders(filepath.Join(c.Home.Shared, "runs"))...)
	}
	for _, dir := range dirs {
		folder := c.Home.Run(filepath.Base(dir))
		if !c.closedBefore(folder, before) {
			continue
		}
		for _, job := range jobsOf(folder) {
			for _, stream := range []string{proc.Folder(job).Stdout(), proc.Folder(job).Stderr()} {
				if store.Exists(stream) {
					err = errors.Join(err, c.remove(stream, size(stream), &c.Freed.Streams))
				}
			}
		}
	}
	if c.DryRun {
		return err
	}
	return errors.Join(err, c.Home.ForgetUnusedTyped())
}

func (c *Collector) closedBefore(folder store.Folder, before time.Time) bool {
	r, err := folder.Record()
	if err != nil {
		return false
	}
	return r.State.Closed() && !r.EndedAt.After(before) && !store.Exists(c.Home.OpenMarker(folder.ID))
}

// jobsOf lists a run's jobs, and those of the commands that its readers ran.
func jobsOf(folder store.Folder) []string {
	var jobs []string
	for _, job := range folders(folder.Path(store.JobsDir)) {
		jobs = append(jobs, job)
		jobs = append(jobs, folders(filepath.Join(job, store.CommandsDir))...)
	}
	return jobs
}
