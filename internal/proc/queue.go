package proc

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gofrs/flock"

	"github.com/synod/synod/internal/store"
)

// held keeps a supervisor's locks from the garbage collector: they end with the process.
var held []*flock.Flock

// queue waits for the job's turn and semaphores, and takes a slot. It gives up waiting when told to stop.
func (s *supervisor) queue() error {
	if s.job.Turn != "" {
		if _, err := s.take(1, func(int) string { return s.job.Turn }); err != nil {
			return err
		}
	}
	for _, semaphore := range s.job.Semaphores {
		if _, err := s.take(semaphore.Width, numbered(semaphore.Dir)); err != nil {
			return err
		}
	}
	if s.job.Slots == "" {
		return nil
	}
	slot, err := s.take(math.MaxInt, numbered(s.job.Slots))
	s.job.Set = append(s.job.Set, "SYNOD_SLOT="+strconv.Itoa(slot))
	return err
}

func numbered(dir string) func(int) string {
	return func(n int) string { return filepath.Join(dir, strconv.Itoa(n)) }
}

// take waits for one of so many locks, and returns its number.
func (s *supervisor) take(locks int, path func(int) string) (int, error) {
	if err := os.MkdirAll(filepath.Dir(path(0)), store.DirMode); err != nil {
		return 0, err
	}
	for ; !s.toldToStop(); time.Sleep(watchEvery) {
		for n := range locks {
			lock := flock.New(path(n))
			if taken, err := lock.TryLock(); taken || err != nil {
				held = append(held, lock)
				return n, err
			}
		}
	}
	return 0, nil
}
