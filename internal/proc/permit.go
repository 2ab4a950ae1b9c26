package proc

import (
	"context"
	"os"
	"time"

	"github.com/synod/synod/internal/store"
)

const (
	// A supervisor whose job needs a permit writes readyFile once it holds its semaphores, and waits for permitFile.
	readyFile  = "ready"
	permitFile = "permit"
)

// AwaitReady returns once the job has started or ended, or lacks only its permit. It reports whether it does.
func (f Folder) AwaitReady(ctx context.Context, executable string) (bool, error) {
	past := func() bool { return f.Launched() || f.Ended() }
	ready := func() bool { return store.Exists(f.path(readyFile)) }
	err := f.superviseUntil(ctx, executable, pollEvery, func() bool { return past() || ready() })
	return err == nil && !past(), err
}

// Permit lets a job that needs a permit start.
func (f Folder) Permit() error { return os.WriteFile(f.path(permitFile), nil, store.FileMode) }

// awaitPermit gives up when the job is told to stop, or its folder is gone.
func (s *supervisor) awaitPermit() error {
	if !s.job.NeedsPermit {
		return nil
	}
	if err := os.WriteFile(s.folder.path(readyFile), nil, store.FileMode); err != nil {
		return err
	}
	for !store.Exists(s.folder.path(permitFile)) && !s.toldToStop() {
		if !s.folder.Defined() {
			return os.ErrNotExist
		}
		time.Sleep(pollEvery)
	}
	return nil
}
