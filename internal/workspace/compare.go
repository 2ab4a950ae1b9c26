package workspace

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// differences are what a walk shows. A touched file may still have its old content.
type differences struct {
	added, gone, remoded, touched []string
}

func (d differences) disturbed() []string { return slices.Concat(d.gone, d.remoded, d.touched) }

// comparison collects the differences between a tree and a manifest.
type comparison struct {
	manifest
	differences
	noting sync.Mutex
}

func (m manifest) compare(root string) (differences, error) {
	c := comparison{manifest: m}
	var err error
	if s, _ := stampAt(unix.AT_FDCWD, root); s.enterable() {
		err = walk(root, c.visit)
	} else { // a root that was removed or replaced by a link has lost all its files
		c.noteGone(".", stamp{Mode: fs.ModeDir})
	}
	for _, paths := range [][]string{c.added, c.gone, c.remoded, c.touched} {
		slices.Sort(paths)
	}
	return c.differences, err
}

func (c *comparison) note(list *[]string, path string) {
	c.noting.Lock()
	defer c.noting.Unlock()
	*list = append(*list, path)
}

func (c *comparison) add(path string, now stamp) {
	if now.Mode.IsDir() {
		path += "/"
	}
	c.note(&c.added, path)
}

// noteGone notes a file as gone, or all the files of a folder.
func (c *comparison) noteGone(path string, before stamp) {
	if !before.Mode.IsDir() {
		c.note(&c.gone, path)
		return
	}
	f := c.folder(path)
	for i, name := range f.Names {
		c.noteGone(filepath.Join(path, name), f.Stamps[i])
	}
}

func (c *comparison) visit(dir openFolder) (enter []string, err error) {
	known := c.folder(dir.path)
	names := known.Names
	if dir.own != known.Own {
		names, err = dir.names()
		if err != nil {
			return nil, err
		}
		c.findAdded(dir, known, names)
	}
	for i, name := range known.Names {
		before := known.Stamps[i]
		now, err := dir.stamp(name)
		if dir.own != known.Own && !inSorted(names, name) { // a disk that ignores case still finds it by its old name
			err = fs.ErrNotExist
		}
		switch {
		case err == nil && now == before:
		case err == nil && now.Mode.IsDir() != before.Mode.IsDir():
			c.add(filepath.Join(dir.path, name), now)
			fallthrough
		case errors.Is(err, fs.ErrNotExist):
			c.noteGone(filepath.Join(dir.path, name), before)
			continue
		case err != nil:
			return nil, err
		case now.Mode != before.Mode:
			c.note(&c.remoded, filepath.Join(dir.path, name))
		default:
			c.note(&c.touched, filepath.Join(dir.path, name))
		}
		if now.enterable() {
			enter = append(enter, name)
		} else if now.Mode.IsDir() {
			c.noteGone(filepath.Join(dir.path, name), before)
		}
	}
	return enter, nil
}

func (c *comparison) findAdded(dir openFolder, known folder, names []string) {
	for _, name := range names {
		if !inSorted(known.Names, name) {
			now, _ := dir.stamp(name) // one that cannot be looked at is new all the same
			c.add(filepath.Join(dir.path, name), now)
		}
	}
}

func inSorted(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
