package provider

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/synod/synod/internal/proc"
	"github.com/synod/synod/internal/store"
)

// stateDir is a CLI's own folder: the one that variable names, or else name under the home folder.
func stateDir(shell proc.Environment, variable, name string) string {
	return cmp.Or(shell.Get(variable), filepath.Join(shell.Get("HOME"), name))
}

// literal keeps a path from being read as a glob.
func literal(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(path)
}

func below(dir string, names ...string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// ensure makes a CLI's own folders, which it could not do from inside the sandbox.
func ensure(dirs ...string) (err error) {
	for _, dir := range dirs {
		if filepath.IsAbs(dir) {
			err = errors.Join(err, os.MkdirAll(dir, store.DirMode))
		}
	}
	return err
}

// fillFolder makes a folder hold these files and no others. A CLI takes settings and plugins from the folder
// that it starts in, where an earlier agent that had no sandbox may have left some.
func fillFolder(dir string, files map[string][]byte) error {
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		name, err := filepath.Rel(dir, path)
		if _, wanted := files[name]; wanted || err != nil {
			return err
		}
		return store.Remove(path)
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("clear %s: %w", dir, err)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := store.Write(filepath.Join(dir, name), files[name]); err != nil {
			return err
		}
	}
	return nil
}
