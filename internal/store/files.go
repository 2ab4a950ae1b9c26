package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/synod/synod/internal/fault"
	"github.com/synod/synod/internal/run"
)

// State holds prompts, code and credentials, so only its owner may read it.
const (
	DirMode  = 0o700
	FileMode = 0o600
)

const lockPoll = 10 * time.Millisecond

// Write replaces a file atomically and makes its folder if need be.
func Write(path string, data []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, DirMode); err != nil {
		return err
	}
	return renameio.WriteFile(path, data, FileMode, renameio.WithTempDir(dir))
}

// WriteJSON is Write for a value.
func WriteJSON[T any](path string, value T) error {
	data, err := Encode(value)
	if err != nil {
		return err
	}
	return Write(path, data)
}

// Encode is the JSON that synod stores and prints. It leaves < > & as they are, since
// people edit some of it and agents would copy the escapes into their quotes.
func Encode[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// ReadJSON reads what WriteJSON wrote.
func ReadJSON[T any](path string) (T, error) {
	var value T
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("%s is damaged: %w", path, err)
	}
	return value, nil
}

// ReadOptional is ReadJSON with the zero value for a file that is not there.
func ReadOptional[T any](path string) (T, error) {
	value, err := ReadJSON[T](path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return value, err
}

// CheckFormat refuses a file that a later release wrote.
func CheckFormat(path string, format int) error {
	if format > run.Format {
		return fault.New("%s has format %d, and this synod reads up to %d", path, format, run.Format).Next("upgrade synod")
	}
	return nil
}

// Exists reports whether anything is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Remove deletes a file that may be gone already.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// RemoveAll deletes a tree even where folders in it were made read-only, as Go's module cache is.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(p string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(p, DirMode) // the removal below reports what is left
		}
		return nil
	})
	return os.RemoveAll(path)
}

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

// Full reports whether an error says that a disk has no room.
func Full(err error) bool {
	return err != nil && (strings.Contains(strings.ToLower(err.Error()), syscall.ENOSPC.Error()) || errors.Is(err, syscall.EDQUOT))
}

// CheckRoom refuses a folder on a disk that is full.
func CheckRoom(dir string) error {
	const least = 256 << 10
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) == nil && disk.Blocks > 0 && disk.Bavail*uint64(disk.Bsize) < least && (os.Geteuid() != 0 || disk.Bfree*uint64(disk.Bsize) < least) {
		return fault.New("the disk that holds %s is full", dir).Next("free some room, as with `synod gc`; an open run then goes on with `synod resume`")
	}
	return nil
}

// Damaged reports whether an error says that a file is not the JSON that it was.
func Damaged(err error) bool {
	_, torn := errors.AsType[*json.SyntaxError](err)
	return torn
}
