package workspace

import (
	"bytes"
	"encoding/gob"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/synod/synod/internal/store"
)

// manifest is the audit's baseline. Git compares change times in whole seconds, and so misses an
// edit that keeps size and mtime; the manifest has them in nanoseconds, and no process can set them.
type manifest struct {
	Commit string
	Files  map[string]stamp
	// Furnished is a digest of how a workshop was set up, and Extras are the paths which that added.
	Furnished string
	Extras    []string
}

// extra reports whether a path is there by set-up. The path of a folder in Extras ends in a slash.
func (m manifest) extra(path string) bool {
	for ; path != "." && path != "/"; path = filepath.Dir(path) {
		if _, found := slices.BinarySearch(m.Extras, path); found {
			return true
		}
		if _, found := slices.BinarySearch(m.Extras, path+"/"); found {
			return true
		}
	}
	return false
}

func (d differences) disturbed() []string { return slices.Concat(d.gone, d.remoded, d.touched) }

type stamp struct {
	Mode    fs.FileMode
	Size    int64
	Inode   uint64
	Changed int64
}

func stampOf(info fs.FileInfo) stamp {
	sys, ok := info.Sys().(*syscall.Stat_t)
	if !ok || info.IsDir() {
		return stamp{Mode: info.Mode()}
	}
	return stamp{Mode: info.Mode(), Size: info.Size(), Inode: sys.Ino, Changed: changeTime(sys)}
}

// walk visits everything under root but the .git pointer. visit says whether to enter a folder.
func walk(root string, visit func(path string, s stamp) (enter bool)) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == root {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		rel := path[len(root)+1:]
		if enter := rel != ".git" && visit(rel, stampOf(info)); !enter && entry.IsDir() {
			return filepath.SkipDir
		}
		return nil
	})
}

// writeManifest uses gob, since file names need not be valid UTF-8.
func writeManifest(path, root string, m manifest) error {
	m.Files = map[string]stamp{}
	err := walk(root, func(path string, s stamp) bool {
		m.Files[path] = s
		return true
	})
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(m); err != nil {
		return err
	}
	return store.Write(path, encoded.Bytes())
}

func readManifest(path string) (manifest, error) {
	var m manifest
	data, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	return m, gob.NewDecoder(bytes.NewReader(data)).Decode(&m)
}

// differences are what a walk shows. A touched file may still have its old content.
type differences struct {
	added, gone, remoded, touched []string
}

func (m manifest) compare(root string) (differences, error) {
	var d differences
	seen := make(map[string]bool, len(m.Files))
	visit := func(path string, now stamp) bool {
		before, known := m.Files[path]
		switch {
		case !known || now.Mode.IsDir() != before.Mode.IsDir():
			if now.Mode.IsDir() {
				path += "/"
			}
			d.added = append(d.added, path)
			return false
		case now.Mode != before.Mode:
			d.remoded = append(d.remoded, path)
		case now != before:
			d.touched = append(d.touched, path)
		}
		seen[path] = true
		return now.Mode&0o500 == 0o500
	}
	// A root that was removed or replaced by a link has lost all its files.
	if info, err := os.Lstat(root); err == nil && info.IsDir() && info.Mode()&0o500 == 0o500 {
		if err := walk(root, visit); err != nil {
			return d, err
		}
	}
	for path, before := range m.Files {
		if !seen[path] && !before.Mode.IsDir() {
			d.gone = append(d.gone, path)
		}
	}
	slices.Sort(d.gone)
	return d, nil
}
