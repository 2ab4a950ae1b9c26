package workspace

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/synod/synod/internal/store"
)

// manifest is the audit's baseline. Git compares change times in whole seconds, and so misses an
// edit that keeps size and mtime; the manifest has them in nanoseconds, and no process can set them.
type manifest struct {
	Commit string

	// Furnished is a digest of how a workshop was set up, and Extras are the paths which that added.
	Furnished string
	Extras    []string
	// Files is where the first release kept the stamps.
	Files map[string]stamp

	// folders are sorted by path. They follow the rest in the file, so that one who needs only that reads no more.
	folders []folder
}

// folder lists its entries by name. Adding, removing or renaming one changes Own.
type folder struct {
	Path   string
	Own    stamp
	Names  []string
	Stamps []stamp
}

func (m manifest) folder(path string) folder {
	if i, found := slices.BinarySearchFunc(m.folders, path, func(f folder, path string) int { return strings.Compare(f.Path, path) }); found {
		return m.folders[i]
	}
	return folder{}
}

// lookup finds a path's stamp, which is the zero value for a path that is not there.
func (m manifest) lookup(path string) stamp {
	f := m.folder(filepath.Dir(path))
	if i, found := slices.BinarySearch(f.Names, filepath.Base(path)); found {
		return f.Stamps[i]
	}
	return stamp{}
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

// writeManifest stamps a tree, but for the folders that are still as unchanged has them. Git replaces
// a file and never writes into one, so that shows. It uses gob, since file names need not be valid UTF-8.
func writeManifest(path, root string, m, unchanged manifest) error {
	var collecting sync.Mutex
	m.folders = nil
	err := walk(root, func(dir openFolder) (enter []string, err error) {
		f := unchanged.folder(dir.path)
		if f.Own != dir.own {
			f, err = dir.survey()
		}
		for i, s := range f.Stamps {
			if s.Mode.IsDir() {
				enter = append(enter, f.Names[i])
			}
		}
		collecting.Lock()
		defer collecting.Unlock()
		m.folders = append(m.folders, f)
		return enter, err
	})
	slices.SortFunc(m.folders, func(a, b folder) int { return strings.Compare(a.Path, b.Path) })
	if err != nil {
		return err
	}
	return m.save(path)
}

func (m manifest) save(path string) error {
	m.Files = nil
	var encoded bytes.Buffer
	encoder := gob.NewEncoder(&encoded)
	if err := cmp.Or(encoder.Encode(m), encoder.Encode(m.folders)); err != nil {
		return err
	}
	return store.Write(path, encoded.Bytes())
}

func readManifest(path string) (manifest, error) { return decodeManifest(path, true) }

func decodeManifest(path string, whole bool) (m manifest, err error) {
	file, err := os.Open(path)
	if err != nil {
		return m, err
	}
	defer file.Close()
	decoder := gob.NewDecoder(file)
	if err := decoder.Decode(&m); err != nil || !whole {
		return m, err
	}
	if len(m.Files) > 0 {
		m.folders = foldersOf(m.Files)
		return m, nil
	}
	err = decoder.Decode(&m.folders)
	return m, err
}

// foldersOf converts the first release's stamps. It kept none of a folder's own, so each is listed anew.
func foldersOf(files map[string]stamp) (folders []folder) {
	byPath := map[string]folder{}
	for _, path := range slices.Sorted(maps.Keys(files)) {
		f := byPath[filepath.Dir(path)]
		f.Path, f.Names, f.Stamps = filepath.Dir(path), append(f.Names, filepath.Base(path)), append(f.Stamps, files[path])
		byPath[f.Path] = f
	}
	for _, path := range slices.Sorted(maps.Keys(byPath)) {
		folders = append(folders, byPath[path])
	}
	return folders
}
