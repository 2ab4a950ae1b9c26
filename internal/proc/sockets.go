package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// knownSockets lists the Unix sockets that the kernel has a full path for, and those that lie directly in some folders.
// A read-only mount does not keep a process from connecting to them.
func knownSockets(dirs []string) []string {
	var paths []string
	table, _ := os.ReadFile("/proc/net/unix") // without it, the folders are all that is known
	for line := range strings.Lines(string(table)) {
		if _, path, named := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); named {
			paths = append(paths, "/"+path)
		}
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir) // it may be a file
		for _, entry := range entries {
			if entry.Type()&os.ModeSocket != 0 {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(existing(slices.Compact(paths)...), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.Mode()&os.ModeSocket == 0
	})
}
