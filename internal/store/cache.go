package store

import (
	"os"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/expirable"

	"github.com/synod/synod/internal/run"
)

const (
	cachedFiles = 1024
	// cachedFor frees what a run has cached once it waits or has ended.
	cachedFor = 10 * time.Minute
)

// Cache keeps stored values of one type decoded. Those who get a value from it share it, and must not change it.
type Cache[T any] struct {
	create sync.Once
	files  *expirable.LRU[string, cached[T]]
}

type cached[T any] struct {
	value  T
	digest string
	file   os.FileInfo
}

// Get is GetJSON. It reads the file again only if that has been replaced or written to, and so still refuses a change.
func (c *Cache[T]) Get(f Folder, ref run.Ref) (T, error) {
	path := f.Path(ref.Path)
	file, err := os.Stat(path)
	if err != nil || ref.Path == "" {
		return GetJSON[T](f, ref)
	}
	c.create.Do(func() { c.files = expirable.NewLRU[string, cached[T]](cachedFiles, nil, cachedFor) })
	if known, found := c.files.Get(path); found && known.digest == ref.Digest && Unchanged(known.file, file) {
		return known.value, nil
	}
	value, err := GetJSON[T](f, ref)
	if err == nil {
		c.files.Add(path, cached[T]{value, ref.Digest, file})
	}
	return value, err
}

// Unchanged reports whether a file is as it was before. before is nil if it has not been seen yet.
func Unchanged(before, now os.FileInfo) bool {
	if before == nil {
		return false
	}
	return os.SameFile(before, now) && before.ModTime().Equal(now.ModTime()) && before.Size() == now.Size()
}
