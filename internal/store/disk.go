package store

import (
	"errors"
	"os"
	"strings"
	"syscall"

	"github.com/synod/synod/internal/fault"
)

// Full reports whether an error says that a disk has no room.
func Full(err error) bool {
	if err == nil {
		return false
	}
	// The text counts too, since the error may be what git has printed.
	return strings.Contains(strings.ToLower(err.Error()), syscall.ENOSPC.Error()) || errors.Is(err, syscall.EDQUOT)
}

// CheckRoom refuses a folder on a disk that is full.
func CheckRoom(dir string) error {
	const least = 256 << 10
	var disk syscall.Statfs_t
	isKnown := syscall.Statfs(dir, &disk) == nil && disk.Blocks > 0
	freeBlocks := disk.Bavail
	if os.Geteuid() == 0 { // root may use the reserved blocks too
		freeBlocks = max(freeBlocks, disk.Bfree)
	}
	if !isKnown || freeBlocks*uint64(disk.Bsize) >= least {
		return nil
	}
	return fault.New("the disk that holds %s is full", dir).
		Next("free some room, as with `synod gc`; an open run then goes on with `synod resume`")
}
