package store

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const lockPoll = 10 * time.Millisecond

// Lock takes an exclusive file lock, which ends with the process at the latest.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(path), DirMode); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return func() { _ = lock.Unlock() }, nil
}

// Held reports whether some process holds the lock at path.
func Held(path string) bool {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Unlock()
	return err == nil && !free
}

// TryLock is Lock for a file that must exist already, and does not wait.
func TryLock(path string) (unlock func(), ok bool) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	ok, _ = lock.TryLock()
	return func() { _ = lock.Unlock() }, ok
}
